data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  vector<lower=0>[2] lambda;
  simplex[2] weight;
}
model {
  lambda ~ cauchy(0, 10);
  weight ~ dirichlet([1, 1]');
  for (i in 1:N) {
    target += log_sum_exp(log(weight[1]) + poisson_lpmf(y[i] | lambda[1]),
                          log(weight[2]) + poisson_lpmf(y[i] | lambda[2]));
  }
}

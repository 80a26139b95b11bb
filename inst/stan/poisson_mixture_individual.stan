data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  positive_ordered[2] lambda;
  array[N] simplex[2] weight; // One for each customer, with a uniform prior
}
model {
  lambda ~ cauchy(0, 10);
  for (i in 1:N) {
    target += log_sum_exp(log(weight[i, 1]) + poisson_lpmf(y[i] | lambda[1]),
                          log(weight[i, 2]) + poisson_lpmf(y[i] | lambda[2]));
  }
}
generated quantities {
  array[N] int y_rep;
  for (i in 1:N) {
    y_rep[i] = poisson_rng(lambda[categorical_rng(weight[i])]);
  }
}

functions {
  real zip_lpmf(int y, real lambda, real zi) {
    real buyer = log1m(zi) + poisson_lpmf(y | lambda);
    return y == 0 ? log_sum_exp(log(zi), buyer) : buyer;
  }
}
data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  real<lower=0> lambda;
  real<lower=0, upper=1> zi;
}
model {
  lambda ~ cauchy(0, 10);
  zi ~ beta(1, 1);
  for (i in 1:N) {
    y[i] ~ zip(lambda, zi);
  }
}
generated quantities {
  vector[N] log_lik;
  array[N] int y_rep;
  for (i in 1:N) {
    log_lik[i] = zip_lpmf(y[i] | lambda, zi);
    y_rep[i] = bernoulli_rng(zi) ? 0 : poisson_rng(lambda);
  }
}

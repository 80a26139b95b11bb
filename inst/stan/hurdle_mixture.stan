functions {
  real hurdle_lpmf(int y, vector lambda, vector weight, real hu) {
    if (y == 0) {
      return log(hu);
    }
    vector[2] terms;
    for (k in 1:2) {
      // The last term rescales a Poisson that has lost its zero
      terms[k] = log(weight[k]) + poisson_lpmf(y | lambda[k]) - log1m_exp(-lambda[k]);
    }
    return log1m(hu) + log_sum_exp(terms);
  }
  int positive_poisson_rng(real lambda) {
    int y = 0;
    while (y == 0) {
      y = poisson_rng(lambda);
    }
    return y;
  }
}
data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  positive_ordered[2] lambda;
  simplex[2] weight;
  real<lower=0, upper=1> hu;
}
model {
  lambda ~ cauchy(0, 10);
  weight ~ dirichlet([1, 1]');
  hu ~ beta(1, 1);
  for (i in 1:N) {
    y[i] ~ hurdle(lambda, weight, hu);
  }
}
generated quantities {
  vector[N] log_lik;
  array[N] int y_rep;
  for (i in 1:N) {
    int z = categorical_rng(weight);
    log_lik[i] = hurdle_lpmf(y[i] | lambda, weight, hu);
    y_rep[i] = bernoulli_rng(hu) ? 0 : positive_poisson_rng(lambda[z]);
  }
}

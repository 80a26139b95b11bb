functions {
  // The log probability of y together with each class: never, light, heavy
  vector joint(int y, vector lambda, vector weight, real zi) {
    vector[3] terms;
    terms[1] = y == 0 ? log(zi) : negative_infinity();
    for (k in 1:2) {
      terms[k + 1] = log1m(zi) + log(weight[k]) + poisson_lpmf(y | lambda[k]);
    }
    return terms;
  }
  int bags_rng(vector chances, vector lambda) {
    int z = categorical_rng(chances);
    return z == 1 ? 0 : poisson_rng(lambda[z - 1]);
  }
}
data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  positive_ordered[2] lambda;
  simplex[2] weight;
  real<lower=0, upper=1> zi;
}
model {
  lambda ~ cauchy(0, 10);
  weight ~ dirichlet([1, 1]');
  zi ~ beta(1, 1);
  for (i in 1:N) {
    target += log_sum_exp(joint(y[i], lambda, weight, zi));
  }
}
generated quantities {
  vector[N] log_lik;
  array[N] vector[3] membership;
  array[N] int y_rep;
  for (i in 1:N) {
    vector[3] terms = joint(y[i], lambda, weight, zi);
    log_lik[i] = log_sum_exp(terms);
    membership[i] = softmax(terms);
    y_rep[i] = bags_rng(append_row(zi, (1 - zi) * weight), lambda);
  }
}

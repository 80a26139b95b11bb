data {
  int<lower=1> N;
  int<lower=1> K;
  array[N] int<lower=0> y;
}
parameters {
  positive_ordered[K] lambda;
  simplex[K] weight;
}
model {
  lambda ~ cauchy(0, 10);
  weight ~ dirichlet(rep_vector(1, K));
  for (i in 1:N) {
    vector[K] terms = log(weight);
    for (k in 1:K) {
      terms[k] += poisson_lpmf(y[i] | lambda[k]);
    }
    target += log_sum_exp(terms);
  }
}

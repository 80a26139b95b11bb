// Zero-inflated Poisson or negative binomial regression: zeros and positives are split, covariates
// are standardised, and the positives use Stan's fused GLM densities.
data {
  int<lower=1> P;
  int<lower=1> N_zero;
  int<lower=1> N_positive;
  matrix[N_zero, P] x_zero;
  matrix[N_positive, P] x_positive;
  array[N_positive] int<lower=1> y;
  int<lower=0, upper=1> negbin;
}
transformed data {
  array[N_positive] int not_structural = zeros_int_array(N_positive);
}
parameters {
  real a;
  vector[P] b;
  real a_zi;
  vector[P] b_zi;
  array[negbin] real<lower=0> shape;
}
model {
  vector[N_zero] eta = a + x_zero * b;
  vector[N_zero] logit_zi = a_zi + x_zero * b_zi;
  a ~ normal(0, 2.5);
  b ~ normal(0, 2.5);
  a_zi ~ normal(0, 2);
  b_zi ~ normal(0, 2);
  not_structural ~ bernoulli_logit_glm(x_positive, a_zi, b_zi);
  target += -sum(log1p_exp(logit_zi));
  if (negbin) {
    shape ~ lognormal(1, 2);
    y ~ neg_binomial_2_log_glm(x_positive, a, b, shape[1]);
    target += sum(log_sum_exp(logit_zi, -shape[1] * log1p_exp(eta - log(shape[1]))));
  } else {
    y ~ poisson_log_glm(x_positive, a, b);
    target += sum(log_sum_exp(logit_zi, -exp(eta)));
  }
}

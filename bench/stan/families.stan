// One regression on standardised covariates: Student (1), beta-binomial (2), negbin1 (3), or a
// Gaussian with covariates on its log sigma (4).
data {
  int N, P, family;
  matrix[N, P] x;
  vector[N] y;
  array[N] int count, trials;
}
parameters {
  real a, ln_dispersion;
  vector[P] b;
  vector[family == 4 ? P : 0] b_sigma;
  array[family == 1] real<lower=1> nu;
}
model {
  a ~ normal(0, 5);
  b ~ normal(0, 2.5);
  b_sigma ~ normal(0, 1);
  ln_dispersion ~ normal(0, 3);
  nu ~ gamma(2, 0.1);
  if (family == 1) {
    y ~ student_t(nu[1], a + x * b, exp(ln_dispersion));
  } else if (family == 2) {
    real phi = exp(ln_dispersion);
    vector[N] shape = phi * inv_logit(a + x * b);
    count ~ beta_binomial(trials, shape, phi - shape);
  } else if (family == 3) {
    count ~ neg_binomial(exp(a + ln_dispersion + x * b), exp(ln_dispersion));
  } else {
    y ~ normal_id_glm(x, a, b, exp(ln_dispersion + x * b_sigma));
  }
}

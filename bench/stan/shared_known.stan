// Two Poisson regressions with a shared slope on z. The rows of known class come first, by class.
data {
  int N;
  array[2] int known;
  vector[N] y, x, z;
}
transformed data {
  int first = sum(known) + 1;
}
parameters {
  vector[2] a, b;
  real shared;
  real<lower=0, upper=1> weight;
}
model {
  vector[N] common = shared * z;
  vector[N] eta_1 = a[1] + b[1] * x + common;
  vector[N] eta_2 = a[2] + b[2] * x + common;
  vector[N] term_1 = log(weight) + y .* eta_1 - exp(eta_1);
  vector[N] term_2 = log1m(weight) + y .* eta_2 - exp(eta_2);
  a ~ normal(0, 5);
  b ~ normal(0, 2.5);
  shared ~ normal(0, 2.5);
  target += sum(term_1[:known[1]]) + sum(term_2[(known[1] + 1):(first - 1)]);
  target += sum(term_1[first:] + log1p_exp(term_2[first:] - term_1[first:]));
}

// A two-component Poisson mixture over the table of distinct counts, without constants.
data {
  int<lower=1> N;
  vector[N] y;
  vector[N] frequency;
}
parameters {
  positive_ordered[2] lambda;
  real<lower=0, upper=1> weight;
}
model {
  lambda ~ cauchy(0, 10);
  target += dot_product(frequency,
                        log_sum_exp(y * log(lambda[1]) + (log(weight) - lambda[1]),
                                    y * log(lambda[2]) + (log1m(weight) - lambda[2])));
}

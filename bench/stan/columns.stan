// Two classes over two correlated measurements, a count and an answer. A missing cell holds any
// valid value, and has a 0 in `seen`.
data {
  int N, L;
  array[2] vector[N] y;
  vector[N] count;
  matrix[N, L] answer;
  array[3] vector[N] seen;
}
transformed data {
  vector[N] both = seen[1] .* seen[2];
  vector[N] second_alone = seen[2] - both;
}
parameters {
  array[2] vector[2] mu;
  array[2] vector<lower=0>[2] sigma;
  vector<lower=-1, upper=1>[2] rho;
  vector[2] ln_lambda;
  array[2] simplex[L] prob;
  simplex[2] weight;
}
model {
  array[2] vector[N] term;
  for (k in 1:2) {
    vector[N] u = (y[1] - mu[k, 1]) / sigma[k, 1];
    vector[N] v = (y[2] - mu[k, 2]) / sigma[k, 2];
    real rest = 1 - square(rho[k]);
    term[k] = log(weight[k]) + answer * log(prob[k])
              - seen[1] .* (0.5 * square(u) + log(sigma[k, 1]))
              - second_alone .* (0.5 * square(v) + log(sigma[k, 2]))
              - both .* (0.5 / rest * square(v - rho[k] * u) + log(sigma[k, 2] * sqrt(rest)))
              + seen[3] .* (count * ln_lambda[k] - exp(ln_lambda[k]));
    mu[k] ~ normal(0, 5);
    sigma[k] ~ lognormal(0, 2);
  }
  ln_lambda ~ normal(0, 3);
  target += sum(term[1] + log1p_exp(term[2] - term[1]));
}

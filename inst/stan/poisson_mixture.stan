data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  positive_ordered[2] lambda;
  simplex[2] weight;
}
model {
  lambda ~ cauchy(0, 10);
  weight ~ dirichlet([1, 1]');
  for (i in 1:N) {
    target += log_sum_exp(log(weight[1]) + poisson_lpmf(y[i] | lambda[1]),
                          log(weight[2]) + poisson_lpmf(y[i] | lambda[2]));
  }
}
generated quantities {
  vector[N] log_lik;
  vector[N] p_2;       // Membership of class 2
  array[N] int y_rep;  // With a class drawn from the weights
  array[N] int y_cond; // With a class drawn from the membership
  for (i in 1:N) {
    real first = log(weight[1]) + poisson_lpmf(y[i] | lambda[1]);
    real second = log(weight[2]) + poisson_lpmf(y[i] | lambda[2]);
    log_lik[i] = log_sum_exp(first, second);
    p_2[i] = exp(second - log_lik[i]);
    y_rep[i] = poisson_rng(lambda[categorical_rng(weight)]);
    y_cond[i] = poisson_rng(lambda[1 + bernoulli_rng(p_2[i])]);
  }
}

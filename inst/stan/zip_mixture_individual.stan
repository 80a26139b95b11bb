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
  array[N] simplex[2] weight; // One for each customer, with a uniform prior
  vector<lower=0, upper=1>[N] zi;
}
model {
  lambda ~ cauchy(0, 10);
  for (i in 1:N) {
    target += log_sum_exp(joint(y[i], lambda, weight[i], zi[i]));
  }
}
generated quantities {
  array[N] int y_rep;  // With a class drawn from the weights
  array[N] int y_cond; // With a class drawn from the membership
  for (i in 1:N) {
    y_rep[i] = bags_rng(append_row(zi[i], (1 - zi[i]) * weight[i]), lambda);
    y_cond[i] = bags_rng(softmax(joint(y[i], lambda, weight[i], zi[i])), lambda);
  }
}

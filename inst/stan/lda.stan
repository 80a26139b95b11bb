functions {
  // The log probability of an item together with each topic
  vector joint(int item, vector theta, array[] vector phi) {
    return log(theta) + log(to_vector(phi[:, item]));
  }
}
data {
  int<lower=1> N; // Number of purchases
  int<lower=1> D; // Number of customers
  int<lower=1> V; // Number of items
  int<lower=1> K; // Number of topics
  array[N] int<lower=1, upper=D> customer;
  array[N] int<lower=1, upper=V> item;
  real<lower=0> alpha;
  real<lower=0> beta;
}
parameters {
  array[D] simplex[K] theta;
  array[K] simplex[V] phi;
}
model {
  theta ~ dirichlet(rep_vector(alpha, K));
  phi ~ dirichlet(rep_vector(beta, V));
  for (n in 1:N) {
    target += log_sum_exp(joint(item[n], theta[customer[n]], phi));
  }
}
generated quantities {
  vector[N] log_lik;
  array[N] int item_rep;
  for (n in 1:N) {
    int z = categorical_rng(theta[customer[n]]);
    log_lik[n] = log_sum_exp(joint(item[n], theta[customer[n]], phi));
    item_rep[n] = categorical_rng(phi[z]);
  }
}

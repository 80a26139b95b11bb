list(
  inverse = identity,
  location = "mu",
  dispersion = "sigma",
  zeros = "none",
  d = function(y, m, s, n) dnorm(y, m, s),
  q = function(p, m, s, n) qnorm(p, m, s)
)

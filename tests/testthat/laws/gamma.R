list(
  inverse = exp,
  location = "mu",
  dispersion = "shape",
  zeros = c("none", "hurdle"),
  d = function(y, m, s, n) dgamma(y, s, s / m),
  q = function(p, m, s, n) qgamma(p, s, s / m)
)

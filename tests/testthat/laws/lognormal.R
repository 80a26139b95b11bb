list(
  inverse = identity,
  location = "mu",
  dispersion = "sigma",
  zeros = c("none", "hurdle"),
  d = function(y, m, s, n) dlnorm(y, m, s),
  q = function(p, m, s, n) qlnorm(p, m, s)
)

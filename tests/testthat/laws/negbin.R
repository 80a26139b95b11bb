list(
  inverse = exp,
  location = "mu",
  dispersion = "shape",
  zeros = c("none", "inflated", "hurdle"),
  d = function(y, m, s, n) dnbinom(y, s, mu = m),
  p = function(y, m, s, n) pnbinom(y, s, mu = m),
  q = function(p, m, s, n) qnbinom(p, s, mu = m)
)

list(
  inverse = exp,
  location = "mu",
  dispersion = "shape",
  zeros = c("none", "inflated", "hurdle"),
  rough_distance = TRUE,
  d = function(y, m, s, n) dnbinom(y, m * s, mu = m),
  p = function(y, m, s, n) pnbinom(y, m * s, mu = m),
  q = function(p, m, s, n) qnbinom(p, m * s, mu = m)
)

list(
  inverse = plogis,
  location = "mu",
  dispersion = "phi",
  zeros = c("none", "hurdle", "zero_one"),
  d = function(y, m, s, n) dbeta(y, m * s, (1 - m) * s),
  q = function(p, m, s, n) pmin(qbeta(p, m * s, (1 - m) * s), 1 - 1e-15)
)

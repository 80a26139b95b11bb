list(
  inverse = plogis,
  location = "prob",
  trials = TRUE,
  zeros = c("none", "inflated", "hurdle"),
  d = function(y, m, s, n) dbinom(y, n, m),
  p = function(y, m, s, n) pbinom(y, n, m),
  q = function(p, m, s, n) qbinom(p, n, m)
)

list(
  inverse = exp,
  location = "lambda",
  zeros = c("none", "inflated", "hurdle"),
  d = function(y, m, s, n) dpois(y, m),
  p = function(y, m, s, n) ppois(y, m),
  q = function(p, m, s, n) qpois(p, m)
)

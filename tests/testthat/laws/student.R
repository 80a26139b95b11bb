list(
  inverse = identity,
  location = "mu",
  dispersion = "sigma",
  nu = "nu",
  zeros = "none",
  rough_distance = TRUE,
  d = function(y, m, s, n) dt((y - m) / s, n) / s,
  q = function(p, m, s, n) m + s * qt(p, n)
)

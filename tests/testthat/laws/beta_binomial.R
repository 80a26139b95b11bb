local({
  d <- function(y, m, s, n) {
    exp(lchoose(n, y) + lbeta(y + m * s, pmax(n - y, 0) + (1 - m) * s) - lbeta(m * s, (1 - m) * s))
  }
  p <- function(y, m, s, n) Reduce(`+`, lapply(0:max(y), function(i) (i <= y) * d(i, m, s, n)))
  list(
    inverse = plogis,
    location = "prob",
    dispersion = "phi",
    trials = TRUE,
    zeros = c("none", "inflated", "hurdle"),
    rough_distance = TRUE,
    d = d,
    p = p,
    q = function(u, m, s, n) {
      masses <- lapply(seq_len(max(n)) - 1, d, m, s, n)
      Reduce(`+`, lapply(Reduce(`+`, masses, accumulate = TRUE), `<`, u))
    }
  )
})

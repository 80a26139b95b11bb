# LDA beside tomotopy and topicmodels. Needs topicmodels, and tomotopy in the Python that the
# environment variable PYTHON names.
source("bench/common.R")
invisible(loadNamespace("topicmodels"))
set.seed(1)

# Customers from the first nine tenths are fitted, and the others held out.
split_customers <- function(data) split(data, data$customer > 0.9 * max(data$customer))
press <- public_data("AssociatedPress", "topicmodels")
corpora <- list(
  press = data.frame(customer = rep(press$i, press$v), item = rep(press$j, press$v)),
  baskets = simulate_lda(40000, 20000, 20, alpha = 0.1, beta = 0.01)$data
)

# Every method's topics are scored alike, by putting them in place of our fit's.
perplexity_of <- function(phi, fit, held_out) {
  fit$means[-seq_len(nrow(phi) * length(fit$customers))] <- phi
  quietly(lda_perplexity(fit, held_out))
}

tomotopy <- function(data, items, k, sweeps) {
  files <- c(tempfile(), tempfile())
  utils::write.table(
    cbind(data$customer, match(data$item, items)),
    files[1],
    row.names = FALSE,
    col.names = FALSE
  )
  seconds <- system2(
    Sys.getenv("PYTHON", "python3"),
    c("bench/tomotopy_fit.py", files, k, sweeps),
    stdout = TRUE
  )
  list(cpu = as.numeric(seconds), phi = matrix(scan(files[2], quiet = TRUE), k))
}

gibbs <- function(corpus, k, sweeps = 400) {
  parts <- split_customers(corpora[[corpus]])
  own <- timed(fit_lda(
    item ~ customer,
    parts[[1]],
    k = k,
    alpha = 0.1,
    beta = 0.01,
    iter_warmup = 6,
    iter_sampling = 4,
    steps_per_draw = sweeps / 10,
    cores = 1,
    seed = 1
  ))
  peer <- tomotopy(parts[[1]], own$value$items, k, sweeps)
  rates <- nrow(parts[[1]]) * sweeps * c(4 / own$cpu, 1 / peer$cpu) / 1e6
  sprintf(
    "%.1f million updates/s; tomotopy %.1f; ratio %.1f. Perplexity %.0f; tomotopy %.0f",
    rates[1],
    rates[2],
    rates[1] / rates[2],
    quietly(lda_perplexity(own$value, parts[[2]])),
    perplexity_of(peer$phi, own$value, parts[[2]])
  )
}

variational <- function(k) {
  parts <- split_customers(corpora$press)
  own <- timed(fit_lda(
    item ~ customer,
    parts[[1]],
    k = k,
    alpha = 0.1,
    method = "vb",
    cores = 1,
    seed = 1
  ))
  counts <- press[own$value$customers, own$value$items]
  peer <- timed(topicmodels::LDA(
    counts,
    k,
    control = list(alpha = 0.1, estimate.alpha = FALSE, seed = 1)
  ))
  # VEM has no prior on the topics, so it gives some held-out words no chance at all. Add ours.
  phi <- proportions(
    exp(peer$value@beta) * colSums(peer$value@gamma * slam::row_sums(counts)) + 0.1,
    1
  )
  sprintf(
    "%.1f s for four starts; VEM %.1f s for one; ratio %.1f. Perplexity %.0f; VEM %.0f",
    own$cpu,
    peer$cpu,
    peer$cpu / own$cpu,
    quietly(lda_perplexity(own$value, parts[[2]])),
    perplexity_of(phi, own$value, parts[[2]])
  )
}

default_call <- function(k) {
  run <- timed(fit_lda(press, k = k, cores = 2, seed = 1))
  sampling <- run$value$sampling
  sweeps <- sampling$steps_per_draw * (sampling$iter_warmup + sampling$iter_sampling)
  sprintf(
    "%.1f s on two cores, %.1f million updates per CPU second",
    run$wall,
    4e-6 * sweeps * sum(press$v) / run$cpu
  )
}

cases <- alist(
  "gibbs press k = 20" = gibbs("press", 20),
  "gibbs press k = 100" = gibbs("press", 100),
  "gibbs baskets k = 20" = gibbs("baskets", 20),
  "vb press k = 20" = variational(20),
  "default press k = 20" = default_call(20),
  "default press k = 100" = default_call(100)
)
for (name in names(chosen(cases))) {
  cat(sprintf("%-22s %s\n", name, eval(cases[[name]])))
}

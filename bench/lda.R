# LDA beside tomotopy and topicmodels, and studies of its defaults. Needs topicmodels, janeaustenr,
# and tomotopy in the Python that the environment variable PYTHON names.
source("bench/common.R")

press <- function() public_data("AssociatedPress", "topicmodels")

corpora <- list(
  press = function() with(press(), data.frame(customer = rep(i, v), item = rep(j, v))),
  # Passages of 25 lines, without the 150 commonest words.
  austen = function() {
    words <- strsplit(tolower(janeaustenr::austen_books()$text), "[^a-z]+")
    customer <- rep(seq_along(words) %/% 25, lengths(words))
    data <- data.frame(customer, item = unlist(words))
    data[!data$item %in% names(utils::tail(sort(table(data$item)), 150)), ]
  },
  baskets = function() simulate_lda(40000, 20000, 20, alpha = 0.1, beta = 0.01, seed = 1)$data
)

# Every tenth document is held out.
split_customers <- function(data) split(data, data$customer %% 10 == 0)

# Every method's topics are scored alike, by putting them and its `alpha` in place of our fit's.
perplexity_of <- function(peer, fit, held_out) {
  fit$means[-seq_len(nrow(peer$phi) * length(fit$customers))] <- peer$phi
  fit$model$alpha <- peer$alpha
  quietly(lda_perplexity(fit, held_out))
}

tomotopy <- function(data, items, k, sweeps, model) {
  files <- c(tempfile(), tempfile())
  tokens <- cbind(data$customer, match(data$item, items), data$part)
  utils::write.table(tokens, files[1], row.names = FALSE, col.names = FALSE)
  arguments <- c("bench/tomotopy_fit.py", files, k, sweeps, model)
  seconds <- system2(Sys.getenv("PYTHON", "python3"), arguments, stdout = TRUE)
  values <- matrix(scan(files[2], quiet = TRUE), k)
  list(cpu = as.numeric(seconds), alpha = values[, 1], phi = values[, -1])
}

# The sweeps of all chains. Where they regrouped, only two ran the second half of the warm-up.
sweeps_of <- function(fit) {
  with(fit$sampling, {
    steps_per_draw * (chains * (iter_warmup + iter_sampling) - fit$regrouped * iter_warmup)
  })
}

# Whole calls are timed, against the peer's training alone.
updates <- function(corpus, k, sweeps = 400, dmr = FALSE) {
  data <- split_customers(corpora[[corpus]]())[[1]]
  if (dmr) {
    data$part <- cut(data$customer, 6, FALSE)
  }
  own <- timed(fit_lda(
    item ~ customer,
    data,
    k = k,
    alpha = if (!dmr) 0.1,
    beta = 0.01,
    prevalence = if (dmr) ~ factor(part),
    iter_warmup = 6,
    iter_sampling = 4,
    steps_per_draw = sweeps / 10,
    cores = 1,
    seed = 1
  ))
  peer <- tomotopy(data, own$value$items, k, sweeps, if (dmr) "dmr" else "fixed")
  rates <- nrow(data) * c(sweeps_of(own$value) / own$cpu, sweeps / peer$cpu) / 1e6
  ratio <- rates[1] / rates[2]
  sprintf("%.1f million updates/s; tomotopy %.1f; ratio %.1f", rates[1], rates[2], ratio)
}

saved_megabytes <- function(fit) {
  saveRDS(fit, file <- tempfile())
  file.size(file) / 1e6
}

default_call <- function(corpus, k, seeds = 1:3) {
  parts <- split_customers(corpora[[corpus]]())
  runs <- lapply(seeds, function(seed) {
    timed(fit_lda(item ~ customer, parts[[1]], k = k, cores = 1, seed = seed))
  })
  fit <- runs[[1]]$value
  peer <- tomotopy(parts[[1]], fit$items, k, 1000, "default")
  over_runs <- function(format, f) toString(sprintf(format, vapply(runs, f, 0)))
  sprintf(
    "CPU over tomotopy's %.1f s: %s. Perplexity %s; tomotopy %.0f. Saved %.1f MB. Stability %s",
    peer$cpu,
    over_runs("%.2f", function(run) run$cpu / peer$cpu),
    over_runs("%.0f", function(run) quietly(lda_perplexity(run$value, parts[[2]]))),
    perplexity_of(peer, fit, parts[[2]]),
    saved_megabytes(fit),
    over_runs("%.2f", function(run) mean(run$value$stability))
  )
}

variational <- function(k) {
  loadNamespace("topicmodels")
  parts <- split_customers(corpora$press())
  own <- timed(fit_lda(
    item ~ customer,
    parts[[1]],
    k = k,
    alpha = 0.1,
    beta = 0.1,
    method = "vb",
    cores = 1,
    seed = 1
  ))
  counts <- press()[own$value$customers, own$value$items]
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
    perplexity_of(list(phi = phi, alpha = rep(0.1, k)), own$value, parts[[2]])
  )
}

# Run it alone: the peak memory is that of the process, and is read from Linux.
ten_million <- function() {
  data <- simulate_lda(50000, 30000, 100, alpha = 0.05, beta = 0.01, sizes = 200, seed = 1)$data
  run <- timed(fit_lda(item ~ customer, data, k = 100, cores = 2, seed = 1))
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  sprintf(
    "%.0f CPU s, %.0f s on two cores, peak %.2f GB; %d sweeps of warm-up; stability %.2f",
    run$cpu,
    run$wall,
    as.numeric(gsub("\\D", "", peak)) * 1024e-9,
    run$value$sampling$iter_warmup,
    mean(run$value$stability)
  )
}

# How often 90% intervals hold the truth, in corpora too large for R-hat to be judged.
coverage <- function(seeds = 1:10, k = 8, documents = 400) {
  x <- seq(-1, 1, length.out = documents)
  covered <- vapply(seeds, function(seed) {
    set.seed(seed)
    alpha <- 0.3 * exp(outer(x, stats::rnorm(k, 0, 0.7)))
    theta <- proportions(matrix(stats::rgamma(length(alpha), alpha), documents), 1)
    phi <- proportions(matrix(stats::rgamma(k * 1500, 0.05), k), 1)
    counts <- t(apply(theta %*% phi, 1, stats::rmultinom, n = 1, size = 150))
    fit <- fit_lda(counts, data.frame(x), k = k, prevalence = ~x, seed = seed)
    topics <- max.col(sqrt(as_ldavis(fit)$phi) %*% t(sqrt(phi)))
    ends <- stats::predict(fit, data.frame(x = c(-1, 1)), "prevalence")
    shares <- t(proportions(alpha, 1)[c(1, documents), topics])
    gamma <- tidy(fit, "gamma")
    c(
      mean(ends$lower < shares & shares < ends$upper),
      mean(gamma$conf.low < theta[, topics] & theta[, topics] < gamma$conf.high),
      length(unique(topics)) == k
    )
  }, numeric(3))
  means <- 100 * rowMeans(covered)
  sprintf("prevalence %.0f%%, theta %.0f%%; all found in %.0f%%", means[1], means[2], means[3])
}

no_topics <- function(seeds = 1:20) {
  flagged <- function(data, seed) {
    fit <- quietly(fit_lda(item ~ customer, data, k = 6, iter_sampling = 250, seed = seed))
    any(grepl("may be noise", utils::capture.output(fit)))
  }
  counts <- rowSums(vapply(seeds, function(seed) {
    set.seed(seed)
    c(flagged(transform(baskets, item = sample(item)), seed), flagged(baskets, seed))
  }, logical(2)))
  sprintf("of %d fits, %d shuffled and %d real are flagged", length(seeds), counts[1], counts[2])
}

cases <- alist(
  "default press k = 24" = default_call("press", 24),
  "default austen k = 24" = default_call("austen", 24),
  "updates press k = 20" = updates("press", 20),
  "updates press k = 100" = updates("press", 100),
  "updates press k = 500" = updates("press", 500, 200),
  "updates baskets k = 20" = updates("baskets", 20),
  "prevalence austen k = 20" = updates("austen", 20, dmr = TRUE),
  "vb press k = 20" = variational(20),
  "coverage" = coverage(),
  "no topics" = no_topics(),
  "ten million" = ten_million()
)
for (name in names(chosen(cases))) {
  cat(sprintf("%-25s %s\n", name, eval(cases[[name]])))
}

test_that("fits run in forked children after the parent has fitted", {
  skip_on_os("windows")
  # CRAN allows two threads in all.
  skip_on_cran()
  draws <- parallel::mclapply(1:2, function(i) update(example_fit, cores = 2)$draws, mc.cores = 2)
  expect_identical(draws, list(example_fit$draws, example_fit$draws))
})

test_that("a long fit shows progress, and Ctrl-C returns to a working prompt", {
  skip_on_cran()
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$call(function() {
    y <- stats::rnorm(1e5, c(0, 4))
    outcome <- tryCatch(
      mazeru::fit_mixture(y, family = "gaussian", steps_per_draw = 10000),
      interrupt = function(i) "interrupted"
    )
    list(outcome, stats::nobs(mazeru::fit_mixture(0:20, k = 1)))
  })
  Sys.sleep(5)
  session$interrupt()
  events <- list()
  repeat {
    expect_identical(session$poll_process(30000), "ready")
    events <- c(events, list(session$read()))
    if (identical(events[[length(events)]]$code, 200L)) break
  }
  expect_identical(events[[length(events)]]$result, list("interrupted", 21L))
  expect_match(
    paste(unlist(lapply(events, `[`, c("message", "stderr"))), collapse = " "),
    "Sampling"
  )
})

test_that("effects and choices can be stopped", {
  skip_on_cran()
  trips <- withr::with_seed(1, choice_data(matrix(-1, 1500, 2), 8))
  formula <- chosen ~ price + (price + display | id)
  # The fit would take hours. The time limit is met where R looks for Ctrl-C.
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 1)
  expect_error(fit_choice(formula, trips, ~trip, steps_per_draw = 10000), "time limit")
})

test_that("suppressMessages() hides the progress bar", {
  skip_if_not_installed("callr")
  shown <- function(wrap) {
    path <- withr::local_tempfile()
    slow <- function(wrap) {
      options(cli.progress_show_after = 0, cli.default_handler = NULL)
      get(wrap)(mazeru::fit_zip(n_buy ~ price, mazeru::sweets, steps_per_draw = 20, cores = 1))
      NULL
    }
    session <- callr::r_bg(slow, list(wrap), stdout = path, stderr = "2>&1")
    session$wait()
    session$get_result()
    any(grepl("Sampling", readLines(path, warn = FALSE)))
  }
  expect_true(shown("suppressWarnings"))
  expect_false(shown("suppressMessages"))
})

test_that("a seed gives the same draws on any number of cores, and so does set.seed()", {
  expect_identical(update(example_fit, cores = 1)$draws, example_fit$draws)
  seeded <- function(seed) withr::with_seed(seed, fit_mixture(sweets$n_buy)$draws)
  expect_identical(seeded(1), seeded(1))
  expect_false(identical(seeded(1), seeded(2)))
  # Two chains share out their rows only with a third thread, which CRAN does not allow.
  skip_on_cran()
  set.seed(1)
  large <- data.frame(x = rnorm(1e5))
  large$y <- rpois(1e5, exp(large$x))
  expect_identical(
    quick(fit_zip, y ~ x, large, cores = 1)$draws,
    quick(fit_zip, y ~ x, large, cores = 3)$draws
  )
})

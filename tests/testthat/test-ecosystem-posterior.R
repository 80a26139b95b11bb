test_that("posterior's functions treat a fit as its draws", {
  draws <- posterior::as_draws_array(as.array(shop_zip))
  calls <- alist(
    bind_draws(x, draws, along = "chain"), chain_ids(x), draw_ids(x), iteration_ids(x),
    merge_chains(x), mutate_variables(x, odds = zi / (1 - zi)), nvariables(x), order_draws(x),
    rename_variables(x, never = zi), repair_draws(x), split_chains(x), thin_draws(x, 10),
    subset_draws(x, "zi", chain = 2), weight_draws(x, 1:4000), extract_variable(x, "zi"),
    summarise_draws(x, "mean"), extract_variable_matrix(x, "zi"), variables(x), ndraws(x),
    resample_draws(x, rep(1, 4000), "deterministic")
  )
  for (call in calls) {
    on <- function(x) quietly(eval(call, list(x = x, draws = draws), asNamespace("posterior")))
    expect_equal(on(shop_zip), on(draws), label = deparse1(call))
  }
  summary <- summary(shop_zip)
  expect_equal(posterior::ess_tail(shop_zip), setNames(summary$ess_tail, summary$variable))
  expect_equal(posterior::quantile2(shop_zip, 0.05), setNames(summary$q5, summary$variable))
})

test_that("the summary equals the posterior package's", {
  fits <- quietly(list(
    example_fit,
    update(example_fit, relabel = "none", iter_sampling = 201),
    update(example_fit, chains = 1, iter_sampling = 15),
    fit_lda(
      item ~ customer,
      baskets[1:40, ],
      k = 2,
      iter_sampling = 101,
      steps_per_draw = 1,
      seed = 1
    )
  ))
  for (fit in fits) {
    peer <- quietly(posterior::summarise_draws(posterior::as_draws_array(fit)))
    expect_equal(
      as.list(summary(fit)),
      lapply(peer, function(x) as.vector(unclass(x))),
      tolerance = 1e-8
    )
  }
})

destination: site

template:
  bootstrap: 5

news:
  cran_dates: false

reference:
  - title: Fit
    contents: [fit_mixture, fit_zip, fit_choice, fit_lda, update.mazeru_mixture]
  - title: Read a fit
    contents:
      - summary.mazeru_fit
      - coef.mazeru_fit
      - as.array.mazeru_fit
      - prior_summary.mazeru_fit
      - ranef.mazeru_mixture
      - membership
      - class_profiles
      - augment.mazeru_mixture
      - starts_with("tidy")
  - title: Predict
    contents:
      - starts_with("predict")
      - posterior_predict.mazeru_mixture
  - title: Check and compare
    contents:
      - pp_check.mazeru_fit
      - posterior_interval.mazeru_fit
      - loo.mazeru_fit
      - kfold.mazeru_fit
      - logLik.mazeru_mixture
      - log_evidence
      - choose_k
      - choose_k_topics
      - pp_check.mazeru_lda
      - top_terms
      - topic_quality
  - title: Plot
    contents: [plot.mazeru_mixture, plot.mazeru_lda, plot_effects, plot_model]
  - title: Teach
    contents: [log_sum_exp, simulate_lda, sweets, baskets]
  - title: Manual
    contents:
      - starts_with("mazeru_")

articles:
  - title: Lectures
    navbar: ~
    contents: [mixing, zeros, topics]
  - title: Guides
    navbar: Guides
    contents: [segments, panels, text]
  - title: 講義
    navbar: 日本語
    contents: [mixing-ja, zeros-ja, topics-ja]

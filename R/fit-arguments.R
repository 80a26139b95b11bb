# Gathers and checks the arguments of every model but LDA.

# Gathers the arguments of a `fit_*()` function from its frame.
model_arguments <- function(zeros, frame, caller) {
  if (!is_given("formula", frame)) {
    refuse("{.arg formula} is missing: write, for example, {.code n_buy ~ 1}.")
  }
  for (name in c("mixing", gates_of(zeros), "group", "set", "shared", "dispersion", "known")) {
    check_formula_argument(name, frame)
  }
  names <- c(
    "k",
    "family",
    "mixing",
    gates_of(zeros),
    "group",
    "set",
    "shared",
    "dispersion",
    "known",
    "zi_level",
    "covariance",
    "relabel",
    "prior_only",
    sampling_arguments
  )
  arguments <- mget(intersect(names, names(frame)), frame)
  arguments$zeros <- zeros
  arguments$formula <- as_model_formula(frame$formula, substitute(formula, frame), caller)
  arguments$data <- check_data(frame$data)
  arguments$prior <- parse_priors(frame$prior)
  arguments$na_action <- na_action_name(frame$na.action)
  look_up_rows(arguments, row_arguments(frame))
}

# `weights` takes a bare column, so people try the same where a formula belongs.
check_formula_argument <- function(name, frame) {
  tryCatch(frame[[name]], error = function(e) {
    refuse(c(
      "Cannot compute {.arg {name}}: {conditionMessage(e)}.",
      i = "Name a column with a formula, as in {.code {name} = ~column}."
    ))
  })
}

is_given <- function(name, frame) !eval(call("missing", as.name(name)), frame)

check_model_arguments <- function(arguments) {
  arguments$k <- check_whole(arguments$k, max = limits$components, arg = "k")
  arguments$family <- family_names(arguments$family, arguments$zeros)
  arguments$covariance <- check_choice(
    arguments$covariance %||% "full",
    c("full", "diagonal", "shared"),
    "covariance"
  )
  check_choice(arguments$relabel, c("auto", "none"), "relabel")
  check_flag(arguments$prior_only, "prior_only")
  check_choice(arguments$zi_level %||% "row", c("row", "group"), "zi_level")
  if ("set" %in% names(arguments)) {
    check_choice_arguments(arguments)
  }
  grouped <- !is.null(arguments$group)
  if (identical(arguments$zi_level, "group") && !grouped) {
    refuse("{.code zi_level = \"group\"} needs {.arg group}, as in {.code group = ~id}.")
  }
  if (identical(arguments$zi, "individual") && grouped && arguments$zi_level == "row") {
    refuse("With {.arg group}, {.code zi = \"individual\"} needs {.code zi_level = \"group\"}.")
  }
  arguments
}

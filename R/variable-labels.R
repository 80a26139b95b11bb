# The variables of a fit by the names of their responses and levels, in place of their indices.

# A row for each row of `parameter_summary()`:
#   name, base, component: as in `model_variables()`
#   response, level: by name, or NA; a correlation has both its responses
#   label: what the variable is called whichever class it belongs to
#   implied: whether it is the no of a yes-or-no item
variable_labels <- function(fit) {
  variables <- current_format(fit)$spec$variables
  variables <- take_rows(variables, match(parameter_summary(fit)$variable, variables$name))
  inside <- sub("^\\[(.*)\\]$", "\\1", substring(variables$name, nchar(variables$base) + 1))
  inside <- ifelse(is.na(variables$component), inside, sub("^[0-9]+,?", "", inside))
  response <- variables$response
  level <- rep(NA_character_, length(response))
  implied <- logical(length(response))
  names <- colnames(fit$table$y)
  for (i in which(!is.na(response))) {
    indices <- as.integer(strsplit(inside[i], ",", fixed = TRUE)[[1]])
    answers <- fit$recipe$answers[[indices[1]]]
    if (is.null(answers)) {
      inside[i] <- response[i] <- toString(names[indices])
    } else {
      level[i] <- as.character(answers[indices[2]])
      implied[i] <- is_implied(answers)[indices[2]]
      inside[i] <- answer_label(response[i], level[i], any(is_implied(answers)))
    }
  }
  label <- paste0(variables$base, ifelse(inside == "", "", paste0("[", inside, "]")))
  named <- list(response = response, level = level, label = label, implied = implied)
  new_frame(c(variables[c("name", "base", "component")], named))
}

# Which of an item's `levels` is the no of a yes-or-no pair, and so says nothing more.
is_implied <- function(levels) {
  text <- tolower(levels)
  no <- match(text, c("0", "false", "no", "n", "\u3044\u3044\u3048"))
  yes <- match(text, c("1", "true", "yes", "y", "\u306f\u3044"))
  length(levels) == 2 & !is.na(no) & no %in% yes
}

# An item that is shown by its yes `alone` needs no level, unless that is a word.
answer_label <- function(item, level, alone) {
  ifelse(is.na(level) | alone & level %in% c("1", "TRUE"), item, paste(item, "=", level))
}

# Units whose class the data give.

# The labels that name the first components.
learn_labels <- function(known, used, recipe, k) {
  if (is.null(known)) {
    return(NULL)
  }
  name <- deparse1(recipe$known)
  labels <- id_levels(known[used])
  unused <- id_text(labels[!labels %in% known[used]])
  labels <- id_text(labels[labels %in% known[used]])
  note_lookalikes(labels, name)
  if (length(labels) > k) {
    refuse(c(
      "{.field {name}} has {length(labels)} labels ({.val {utils::head(labels, 10)}}), but {.arg k}
       is {k}: each label needs a component.",
      i = "Raise {.arg k}, and write {.code NA} where the class is not known."
    ))
  }
  if (length(labels) == 0) {
    note("{.field {name}} is missing in every row, so no class is known.")
  } else if (length(unused) > 0) {
    note("No fitted row has {.val {unused}} in {.field {name}}, so no component is named so.")
  }
  labels
}

# Each row's component, or 0 where it is not known.
known_classes <- function(known, table, recipe) {
  name <- deparse1(recipe$known)
  classes <- as.integer(apply_levels(label_text(known), name, recipe$labels))
  told <- which(!is.na(classes))
  groups <- table$group[told]
  odd <- told[which(classes[told] != classes[told][match(groups, groups)])]
  if (length(odd) > 0) {
    labels <- recipe$labels[sort(unique(classes[table$group == table$group[odd[1]]]))]
    refuse(c(
      "{.field {name}} must give each group one class, but it has {.val {labels}} where
       {.field {deparse1(recipe$group)}} is {.val {id_text(table$ids[table$group[odd[1]]])}}.",
      i = "Correct the label, or write {.code NA}."
    ))
  }
  replace(classes, is.na(classes), 0L)
}

label_text <- function(known) replace(id_text(known), is.na(known), NA)

# The components by their labels, and those with none by their numbers.
class_names <- function(fit) {
  labels <- fit$recipe$labels
  numbers <- as.character(setdiff(seq_len(fit$spec$k), seq_along(labels)))
  c(labels, if (any(numbers %in% labels)) paste0("unlabelled_", numbers) else numbers)
}

# Checks that `read` makes of a CSV as Excel saves it what a clean data frame gives: the file has a
# byte-order mark, Japanese names, CRLF, stray spaces and empty rows at the end.
expect_excel_fit <- function(read) {
  skip_if_not(l10n_info()$`UTF-8`)
  names <- c("\u8cfc\u5165\u6570", "\u5e74\u4ee3 group")
  ages <- ifelse(sweets$age > 45, "old", "\u82e5\u624b")
  clean <- stats::setNames(data.frame(sweets$n_buy, ages), names)
  file <- withr::local_tempfile(fileext = ".csv")
  lines <- c(
    paste0("\ufeff", paste(names, collapse = ",")),
    paste0(clean[[1]], ",", clean[[2]], c("", " ")),
    ",",
    ","
  )
  writeLines(lines, file, sep = "\r\n", useBytes = TRUE)
  formula <- reformulate(sprintf("`%s`", names[2]), as.name(names[1]))
  data <- read(file)
  fit <- quick(fit_zip, formula, data)
  plain <- quick(fit_zip, formula, clean)
  expect_identical(fit$draws, plain$draws)
  expect_equal(fitted(fit, data), c(fitted(plain), NA, NA))
  expect_match(printed(fit), paste0(names[1], " ~.*b_", names[2], "(old|\u82e5\u624b)"))
}

test_that("Excel's CSV gives the fit of a clean one, through read.csv()", {
  expect_excel_fit(function(file) read.csv(file, check.names = FALSE))
})

test_that("Excel's CSV gives the fit of a clean one, through readr", {
  skip_if_not_installed("readr")
  expect_excel_fit(function(file) readr::read_csv(file, show_col_types = FALSE, progress = FALSE))
})

test_that("any kind of table or column gives the result of a plain one", {
  for (package in c("tibble", "data.table", "bit64", "haven")) {
    skip_if_not_installed(package)
  }
  plain <- quick(fit_zip, n_buy ~ age, sweets)
  labelled <- haven::labelled_spss(c(sweets$n_buy, 99), c(refused = 99), na_values = 99)
  variants <- list(
    tibble::as_tibble(sweets),
    data.table::as.data.table(sweets),
    sweets[1000:1, ],
    transform(sweets, n_buy = bit64::as.integer64(n_buy), age = bit64::as.integer64(age)),
    tibble::tibble(n_buy = labelled, age = haven::labelled(c(sweets$age, 30), label = "Age")),
    transform(sweets, n_buy = n_buy * 0.1 * 10, age = scale(age, FALSE, FALSE))
  )
  for (data in variants) {
    expect_equal(coef(quick(fit_zip, n_buy ~ age, data)), coef(plain), tolerance = 1e-6)
  }
  expect_equal(unname(coef(quick(fit_zip, sweets$n_buy ~ sweets$age))), unname(coef(plain)))
})

test_that("ids too long for a double stay apart", {
  skip_if_not_installed("bit64")
  long <- transform(visits, id = bit64::as.integer64("1234567890123456700") + id)
  classes <- membership(quick(fit_mixture, count ~ 1, long, group = ~id))
  expect_equal(classes$id, sprintf("12345678901234567%02d", 1:20))
  expect_equal(classes[-1], membership(quick(fit_mixture, count ~ 1, visits, group = ~id))[-1])
})

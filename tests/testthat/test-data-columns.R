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

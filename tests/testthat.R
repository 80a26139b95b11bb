library(testthat)
library(mazeru)

test_check("mazeru")

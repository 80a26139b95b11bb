#' Bags of sweets bought by 1,000 simulated customers
#'
#' Some customers never buy, more often the older ones. Of the others, light buyers take about 2.5
#' bags a week and mind the price; heavy buyers, more often young, take about 10 and mind it less.
#'
#' @format A data frame with a row per customer:
#' \describe{
#'   \item{id}{The customer's number.}
#'   \item{n_buy}{Bags bought last week.}
#'   \item{age}{Age in years.}
#'   \item{price}{The price that the customer saw, relative to the usual one.}
#'   \item{segment}{The true class, which real data would not have.}
#' }
#' @source Simulated by `data-raw/simulate.R` in the package's repository.
"sweets"

#' Shopping baskets of 80 simulated customers
#'
#' Purchases from 32 items, driven by four topics: breakfast, dinner, snacks and household.
#'
#' @format A data frame with a row per purchase:
#' \describe{
#'   \item{customer}{The customer's number.}
#'   \item{item}{The item's name.}
#' }
#' @source Simulated by `data-raw/simulate.R` in the package's repository.
"baskets"

# Arguments: training CSV, test CSV, and "class", "anova" (rpart) or "cubist". The last column is the target.
# Prints the number of leaves or rules, then one prediction on each line: for "class", the last class's probability.
arguments <- commandArgs(trailingOnly = TRUE)
method <- arguments[3]
parts <- lapply(arguments[1:2], read.csv, na.strings = "", colClasses = "character")
is_training <- rep(c(TRUE, FALSE), sapply(parts, nrow))
rows <- type.convert(do.call(rbind, parts), as.is = FALSE)
names(rows) <- c(paste0("x", seq_len(ncol(rows) - 1)), "target")
set.seed(0)

if (method == "cubist") {
  # Cubist passes its table on as text, and fails on some characters in a level.
  x <- lapply(rows[-ncol(rows)], function(column) {
    if (is.numeric(column)) column else factor(ifelse(is.na(column), NA, paste0("l", as.integer(column))))
  })
  x <- as.data.frame(x)
  model <- Cubist::cubist(x[is_training, ], rows$target[is_training])
  size <- nrow(model$coefficients)
  predicted <- predict(model, x[!is_training, ])
} else {
  # Grown in full, and pruned at its lowest 10-fold error.
  model <- rpart::rpart(target ~ ., rows[is_training, ], method = method, cp = 0, xval = 10)
  model <- rpart::prune(model, model$cptable[which.min(model$cptable[, "xerror"]), "CP"])
  size <- sum(model$frame$var == "<leaf>")
  predicted <- predict(model, rows[!is_training, ])
  if (method == "class") predicted <- predicted[, 2]
}
writeLines(c(size, as.character(predicted)))

# rpart, pruned at its lowest 10-fold error. Arguments: training CSV, test CSV, "class" or "anova".
# The last column is the target. Prints the number of leaves, then one prediction on each line.
library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
parts <- lapply(arguments[1:2], read.csv, na.strings = "", colClasses = "character")
is_training <- rep(c(TRUE, FALSE), sapply(parts, nrow))
rows <- type.convert(do.call(rbind, parts), as.is = FALSE)
names(rows)[ncol(rows)] <- "target"

set.seed(0)
tree <- rpart(target ~ ., rows[is_training, ], method = arguments[3], cp = 0, xval = 10)
tree <- prune(tree, tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
guess <- predict(tree, rows[!is_training, ], type = if (arguments[3] == "class") "class" else "vector")
writeLines(c(sum(tree$frame$var == "<leaf>"), as.character(guess)))

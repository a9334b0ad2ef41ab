# Fits mgcv's additive model: additive.R FORMULA FAMILY TRAIN.csv TEST.csv
# For each test row it prints the linear predictor, its sd, and the family's own parameter.
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
model <- gam(as.formula(arguments[1]), family = eval(str2lang(arguments[2])),
             data = read.csv(arguments[3]), method = "REML")
linear <- predict(model, read.csv(arguments[4]), se.fit = TRUE)
shape <- if (is.null(model$family$getTheta)) 0 else model$family$getTheta(TRUE)
write.table(cbind(linear$fit, linear$se.fit, shape), row.names = FALSE, col.names = FALSE)

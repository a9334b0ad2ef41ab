# Writes gstat's block kriging of a synthetic survey: Rscript block_kriging.R > block_kriging.csv
# test_block_kriging.py makes the same sites and blocks.
suppressMessages(library(gstat))

k <- 1:60
sites <- data.frame(east = (k * 373) %% 1009, north = (k^2 * 71) %% 809)
sites$z <- sin(sites$east / 170) + cos(sites$north / 110) + 0.3 * sin(k^2)
centers <- data.frame(east = c(200, 530, 1050), north = c(150, 470, 700))
offsets <- expand.grid(x = seq(-70, 70, 20), y = seq(-30, 30, 20))
models <- list(
  round = vgm(1.3, "Exp", 220, nugget = 0.09),
  ellipse = vgm(1.3, "Sph", 600, nugget = 0.09, anis = c(30, 0.4))
)

cat("model,east,north,mean,variance\n")
for (name in names(models)) {
  blocks <- krige(z ~ 1, ~east + north, sites, centers, models[[name]],
                  block = offsets, debug.level = 0)
  cat(sprintf("%s,%g,%g,%.12g,%.12g\n", name, blocks$east, blocks$north,
              blocks$var1.pred, blocks$var1.var), sep = "")
}

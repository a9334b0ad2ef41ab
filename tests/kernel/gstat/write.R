# Writes the tables of this folder, for test_ellipses.py. Run it here.
library(gstat)
set.seed(1)
places <- function(n) round(data.frame(x = runif(n, 0, 1000), y = runif(n, 0, 1000), z = runif(n, 0, 200)), 1)
sites <- places(30)
sites$value <- round(5 + sin(sites$x / 200) + sites$y / 500 + rnorm(30, 0, 0.3), 3)
points <- places(3)
models <- list(
  spherical = vgm(1.44, "Sph", 700, 0.04, anis = c(30, 0.4)),
  nested = vgm(1, "Exp", 400, anis = c(166, 0.25), add.to = vgm(0.25, "Gau", 150, 0.04, anis = c(290, 0.5))),
  matern = vgm(1.44, "Mat", 300, 0.04, kappa = 0.8, anis = c(115, 0.5)),
  spherical_3d = vgm(1.44, "Sph", 900, 0.04, anis = c(30, 20, 35, 0.6, 0.2)),
  matern_3d = vgm(1.44, "Mat", 250, 0.04, kappa = 2, anis = c(125, 345, 0, 0.5, 0.25))
)
kriged <- NULL
for (name in names(models)) {
  place <- if (endsWith(name, "3d")) ~ x + y + z else ~ x + y
  for (kind in c("simple", "ordinary", "universal")) {
    trend <- if (kind == "universal") update(place, value ~ .) else value ~ 1
    known <- if (kind == "simple") 6
    result <- krige(trend, place, sites, points, models[[name]], beta = known, debug.level = 0)
    kriged <- rbind(kriged, data.frame(model = name, kind, points, mean = result$var1.pred, variance = result$var1.var))
  }
}
write.csv(sites, "sites.csv", row.names = FALSE, quote = FALSE)
write.csv(kriged, "kriged.csv", row.names = FALSE, quote = FALSE)

# Ordinary cokriging of a second quantity that only some sites have.
second <- transform(sites[1:12, ], value = round(40 - 3 * value + rnorm(12), 3))
part <- function(nugget, sill) vgm(sill, "Sph", 700, nugget, anis = c(30, 0.4))
both <- gstat(NULL, "a", value ~ 1, ~ x + y, sites, model = part(0.04, 1.44))
both <- gstat(both, "b", value ~ 1, ~ x + y, second, model = part(1, 9))
both <- gstat(both, c("a", "b"), model = part(-0.1, -3))
cokriged <- predict(both, points, debug.level = 0)
write.csv(second, "second.csv", row.names = FALSE, quote = FALSE)
write.csv(cokriged, "cokriged.csv", row.names = FALSE, quote = FALSE)

// Each operation once through the C++ interface, against an identity that it must obey.

#include <gmock/gmock.h>

#include "comparison.hpp"
#include "model/table_of_waves.hpp"
#include "numeric/blas.hpp"

namespace kriga {
namespace {

class Operations : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Kernels, Operations,
                         testing::Values("rq() + periodic(0, period=3) * linear(1) + white(sd=0.1)",
                                         "polynomial() + features(map=fourier, count=9)"));

TEST_P(Operations, AgreeWithEachOther) {
  const Waves waves(140);
  const Matrix points = Waves(5, 1).x;
  const GP gp{.kernel = GetParam(), .mean = "linear", .noise = 0.2};
  const Posterior posterior = gp.condition(waves.x, waves.y);
  const Prediction p = posterior.predict(points);

  EXPECT_TRUE(close(posterior.covariance(points).diagonal(), p.sd_f.cwiseAbs2(), 1e-9));
  EXPECT_TRUE(close(product(posterior.influence(points), waves.y), p.mean, 1e-9));
  Vector total = Vector::Zero(5);
  for (const Component& component : posterior.components(points)) total += component.mean;
  EXPECT_TRUE(close(total, p.mean, 1e-9));
  const auto shifted = [&](double step) -> Vector {
    Matrix moved = points;
    moved.col(0).array() += step;
    return posterior.predict(moved).mean;
  };
  EXPECT_TRUE(
      close(posterior.gradient(points).mean.col(0), extrapolated_slope(shifted, 1e-3), 1e-6));

  const Posterior without_last = gp.condition(waves.x.topRows(139), waves.y.head(139));
  const Posterior updated = without_last.update(waves.x.bottomRows(1), waves.y.tail(1));
  EXPECT_TRUE(
      close(updated.loo().mean.tail(1), without_last.predict(waves.x.bottomRows(1)).mean, 1e-9));
  EXPECT_EQ(posterior.cv({.folds = 3}).scores.rows, 140);

  for (const Matrix& draws :
       {posterior.sample(points, {.n = 3}), posterior.sample_functions(3)(points)}) {
    for (Index k = 0; k < 3; ++k) {
      EXPECT_LT((draws.row(k).transpose() - p.mean).cwiseQuotient(p.sd_f).cwiseAbs().maxCoeff(), 6);
    }
  }
}

TEST(AutomaticFit, FindsACycleInASeriesWithLabels) {
  Matrix x(90, 2);
  Vector y = 0.1 * Random(0).normals(90, 1);
  for (Index i = 0; i < 90; ++i) {
    x.row(i) << static_cast<double>(i), static_cast<double>(i / 7 % 2);
    y[i] += std::sin(x(i, 0)) + x(i, 1);
  }
  const Posterior posterior =
      fit({x, {{"day", ColumnKind::time}, {"site", ColumnKind::label, {"a", "b"}}}}, y);
  EXPECT_THAT(posterior.report().text(), testing::HasSubstr("cycle of 6.2"));
}

TEST(ModelFile, RefusesEveryCutAndEveryChangedByte) {
  const Waves waves(4);
  const std::string bytes = GP{.noise = 0.1}.condition(waves.x, waves.y).serialize();
  for (std::size_t at = 0; at < bytes.size(); at += at < 40 ? 1 : 37) {
    std::string changed = bytes;
    changed[at] ^= 4;
    EXPECT_THROW(deserialize(changed), FileError);
    EXPECT_THROW(deserialize(bytes.substr(0, at)), FileError);
  }
}

}  // namespace
}  // namespace kriga

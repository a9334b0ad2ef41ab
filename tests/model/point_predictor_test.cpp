#include "comparison.hpp"
#include "model/table_of_waves.hpp"

#ifdef __SANITIZE_ADDRESS__
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                  std::size_t),
                                                         void (*)(const volatile void*));
#endif

namespace kriga {
namespace {

Posterior posterior_for_points(Transform transform) {
  const Waves waves(200);
  return GP{.kernel = "matern52() * periodic(0, period=3) + white(sd=0.1)",
            .mean = "linear",
            .noise = 0.1}
      .condition(waves.x, waves.y, {.y_error = Vector::Constant(200, 0.2), .transform = transform});
}

TEST(PointPredictor, EqualsPredict) {
  const std::vector<double> x{0.3, -2.5};
  for (const Transform transform : {Transform::none, Transform::log}) {
    const Posterior posterior = posterior_for_points(transform);
    const Prediction expected = posterior.predict(Matrix{{x[0], x[1]}});
    PointPredictor predictor(posterior);
    const PointPrediction p = predictor.predict(x);
    EXPECT_TRUE(close(
        Vector{{predictor.mean(x), p.mean, p.sd_f, p.sd_y}},
        Vector{{expected.mean[0], expected.mean[0], expected.sd_f[0], expected.sd_y[0]}}, 1e-12));
    EXPECT_THROW(predictor.mean(std::vector{1.0}), DataError);
  }
}

TEST(PointPredictor, NeverAllocates) {
#ifdef __SANITIZE_ADDRESS__
  thread_local int allocations = 0;
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t) { ++allocations; }, [](const volatile void*) {});
  PointPredictor predictor(posterior_for_points(Transform::none));
  const std::vector<double> x{0.3, -2.5};
  predictor.predict(x);
  const int before = allocations;
  predictor.mean(x);
  predictor.predict(x);
  const int after = allocations;
  EXPECT_GT(before, 0);
  EXPECT_EQ(after, before);
#else
  GTEST_SKIP() << "allocations are counted under AddressSanitizer";
#endif
}

}  // namespace
}  // namespace kriga

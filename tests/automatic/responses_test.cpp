#include "automatic/responses.hpp"

#include <gmock/gmock.h>

namespace kriga {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Specification target(const Vector& y, Recipe recipe = {}, RowFacts facts = {}) {
  return {.schema = {}, .rows = {"y", {}, y, std::move(facts)}, .recipe = std::move(recipe)};
}

std::vector<std::string> others(const Specification& specification) {
  std::vector<std::string> names;
  for (const Response& response : other_responses(specification))
    names.push_back(name_of(response));
  return names;
}

TEST(Responses, ZeroAndOneAreClassesUnlessAKernelOrALikelihoodIsGiven) {
  const Vector y{{0, 1, 1, 0}};
  EXPECT_THAT(expected_response(target(y)).classes, ElementsAre("0", "1"));
  EXPECT_THAT(others(target(y)), IsEmpty());
  EXPECT_EQ(expected_response(target(y, {{.kernel = "rbf"}, {}})), Response());
  EXPECT_EQ(expected_response(target(y, {{}, {.likelihood = "gaussian"}})), Response());
}

TEST(Responses, CommonZerosAreCountsIfWholeAndOtherwiseCensoredOnARoot) {
  EXPECT_EQ(expected_response(target(Vector{{0, 0, 0, 2, 7}})).likelihood, "negative_binomial");
  const Response rain = expected_response(target(Vector{{0, 0, 0, 2.5, 7}}));
  EXPECT_EQ(rain.transform, Transform::sqrt);
  EXPECT_EQ(rain.range, Range{.low = 0});
  EXPECT_EQ(expected_response(target(Vector{{0, 0, 1, 2.5, 7}})), Response());
}

TEST(Responses, WholeNumbersAreTriedAsCountsIfSmallAndScattered) {
  EXPECT_THAT(others(target(Vector{{1, 4, 9}})),
              ElementsAre("the sqrt scale", "Poisson counts", "negative binomial counts"));
  EXPECT_THAT(others(target(Vector{{11, 40, 70}})), ElementsAre("the sqrt scale"));
  EXPECT_THAT(others(target(Vector{{5, 6, 7}})), IsEmpty());
  EXPECT_THAT(others(target(Vector{{1, 4, 9}}, {}, {.at_most = Vector{{1, 0, 0}}})),
              ElementsAre("the sqrt scale"));
}

TEST(Responses, ALogitIsTriedForWhatNearlyFillsAWhole) {
  EXPECT_EQ(other_responses(target(Vector{{0.1, 0.5, 0.97}})).back().range, (Range{0, 1}));
  EXPECT_EQ(other_responses(target(Vector{{10.5, 50, 97}})).back().range, (Range{0, 100}));
  EXPECT_THAT(others(target(Vector{{0.1, 0.5, 0.6}})), ElementsAre("the sqrt scale"));
}

TEST(Responses, ANegativeTargetHasTheMirrorImageOfTheLogarithm) {
  const Vector y{{2, 5, 40}};
  const Scale up(logarithm_for(target(y)).value_or(Response()));
  const Scale down(logarithm_for(target(-y)).value_or(Response()));
  for (const double value : {0.0, 0.01, 5.0, 1e4})
    EXPECT_DOUBLE_EQ(down.forward(-value), -up.forward(value));
  EXPECT_DOUBLE_EQ(up.forward(5), std::log(5));
  EXPECT_NEAR(up.inverse(std::log(60) + 10), 660, 1e-9);
}

TEST(Responses, OnlyATargetOfOneSignThatIsLeftToTheFitGetsAFloor) {
  EXPECT_EQ(with_floor(target(Vector{{1.5, 2}})).value_or(Response()).range, Range{.low = 0});
  EXPECT_EQ(with_floor(target(Vector{{-1.5, -2}})).value_or(Response()).range, Range{.high = 0});
  EXPECT_FALSE(with_floor(target(Vector{{-1.5, 2}})));
  EXPECT_FALSE(with_floor(target(Vector{{1.5, 2}}, {{}, {.transform = Transform::none}})));
}

}  // namespace
}  // namespace kriga

#include "automatic/race.hpp"

#include <gmock/gmock.h>

#include "automatic/policy.hpp"

namespace kriga {
namespace {

using testing::ElementsAre;

/// As if it had climbed to this score on 300 rows of two inputs.
Trial climbed(const char* formula, double score) {
  const Inputs x(Matrix{{0, 1}, {1, 0}, {2, 2}}, {{"a"}, {"b"}});
  const auto space = std::make_shared<const ParameterSpace>(
      bind_kernel(*Kernel(formula).root(), x, Binding::fitted).program,
      Scales{.columns = {{}, {}}, .residual = {}}, x.values, SpaceSettings());
  return {space, {space->to_z(space->starting_values({})), {true, score}}, 300};
}

Trial with_score(Trial trial, double score) {
  trial.ascent.at.value = score;
  return trial;
}

std::vector<double> survivors(std::vector<Trial> trials, Index next_rows, bool dense_field = false,
                              bool averaged = false) {
  thin_out(trials, next_rows, dense_field, averaged);
  std::vector<double> scores(trials.size());
  std::ranges::transform(trials, scores.begin(), &Trial::score);
  return scores;
}

TEST(Race, StagesTripleAndNoneIsNearlyTheLast) {
  EXPECT_EQ(next_stage(300, 5000), 900);
  EXPECT_EQ(next_stage(900, 5000), 2700);
  EXPECT_EQ(next_stage(900, 4000), 4000);
  EXPECT_EQ(next_stage(900, 50000, true), 5400);
}

TEST(Race, WhatTrailsDropsOutAndLesserOptimaSooner) {
  const Trial best = climbed("matern52", 0);
  const Trial second = climbed("matern32", -5);
  const std::vector trials{best,
                           with_score(best, -1),
                           with_score(best, -2),
                           second,
                           with_score(second, -20),
                           climbed("rbf", -21),
                           climbed("matern12", -40)};
  EXPECT_THAT(survivors(trials, 900), ElementsAre(0, -1, -5, -21));
  EXPECT_THAT(survivors(trials, 8100), ElementsAre(0, -1));
}

TEST(Race, AKernelWithMoreTermsMustLead) {
  EXPECT_THAT(survivors({climbed("rbf", 0), climbed("rbf + linear", -1)}, 900), ElementsAre(0));
  EXPECT_THAT(survivors({climbed("rbf + linear", 0), climbed("rbf", -1)}, 900), ElementsAre(0, -1));
}

TEST(Race, KernelsThatWillBeAveragedAreKeptForTheirVariety) {
  const std::vector trials{climbed("rbf", 0), climbed("matern52", -1), climbed("matern32", -2),
                           climbed("rbf(asinh(a), b)", -3), climbed("rbf + linear", -40)};
  EXPECT_THAT(survivors(trials, 900, false, true), ElementsAre(0, -1, -3, -40));
}

TEST(Race, OnADenseFieldASmootherKernelMustKeepUpOnSparseRows) {
  const std::vector trials{climbed("matern32", 0), climbed("matern52", -5), climbed("rbf", -20),
                           climbed("matern12", -21)};
  EXPECT_THAT(survivors(trials, 900, true), ElementsAre(0, -5, -21));
}

TEST(Race, AFieldHasTwoOrThreeNumbersAndNoDate) {
  EXPECT_TRUE(is_field({{"a"}, {"b"}, {"c"}, {"soil", ColumnKind::label}}));
  EXPECT_FALSE(is_field({{"a"}, {"soil", ColumnKind::label}}));
  EXPECT_FALSE(is_field({{"a"}, {"b"}, {"c"}, {"d"}}));
  EXPECT_FALSE(is_field({{"a"}, {"b"}, {"day", ColumnKind::time}}));
}

TEST(Race, AnInputThatWasSwitchedOffGetsASecondChance) {
  std::vector trials{climbed("matern52(length=[1, 1000])", 0), climbed("rbf(length=[1, 1])", -1)};
  add_second_chances(trials, 300);
  ASSERT_EQ(trials.size(), 3);
  EXPECT_EQ(trials[2].space, trials[0].space);
  EXPECT_LT(trials[2].theta().maxCoeff(), 10);
}

TEST(Race, FailuresAndRepeatedOptimaAreNotRanked) {
  const Trial best = climbed("matern52", 0);
  std::vector trials{with_score(best, -1), climbed("rbf", 5), best, climbed("matern12", -2)};
  trials[1].ascent.at.ok = false;
  rank(trials);
  EXPECT_THAT(survivors(trials, 900), ElementsAre(0, -2));
}

TEST(Race, APeriodCostsTwoMoreParameters) {
  EXPECT_DOUBLE_EQ(policy::kernel_penalty(2, 0, 100), std::log(100));
  EXPECT_DOUBLE_EQ(policy::kernel_penalty(4, 1, 100), policy::kernel_penalty(6, 0, 100));
}

}  // namespace
}  // namespace kriga

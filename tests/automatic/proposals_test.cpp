#include "automatic/proposals.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "automatic/grammar.hpp"

namespace kriga {
namespace {

/// What a proposer makes of a heat in which nothing has been tried.
std::vector<Proposal> proposed(void (*propose)(const Heat&, const Enter&), const Vector& y,
                               const Recipe& recipe = {}, const Vector& y_error = {}) {
  const Inputs x(Matrix{{1}, {2}, {4}}, {{"t"}});
  const Heat heat({.schema = schema_of(x), .rows = {"y", x, y, {y_error}}, .recipe = recipe});
  std::vector<Proposal> result;
  propose(heat, [&](const std::vector<Proposal>& proposals) {
    result.insert(result.end(), proposals.begin(), proposals.end());
  });
  return result;
}

TEST(Proposals, TheSameStartOnEitherScale) {
  const Vector y{{1, 3, 2}};
  const std::vector<Proposal> plain = proposed(propose_start, y);
  const std::vector<Proposal> logs = proposed(propose_log_scale, y);
  ASSERT_EQ(plain.size(), 1);
  ASSERT_EQ(logs.size(), 1);
  for (std::size_t k = 0; k < plain.size(); ++k) {
    EXPECT_EQ(std::ranges::count(logs, print_formula(*plain[k].kernel),
                                 [](const Proposal& one) { return print_formula(*one.kernel); }),
              1);
    EXPECT_EQ(plain[k].response.transform, Transform::none);
    EXPECT_EQ(logs[k].response.transform, Transform::log);
  }
}

TEST(Proposals, NoLogarithmOfZeroOfANarrowRangeOrAgainstWhatWasGiven) {
  const Vector y{{1, 3, 2}};
  EXPECT_TRUE(proposed(propose_log_scale, y.array() - 1).empty());
  EXPECT_TRUE(proposed(propose_log_scale, y.array() + 10).empty());
  EXPECT_TRUE(proposed(propose_log_scale, y, {}, 0.1 * y).empty());
  EXPECT_TRUE(proposed(propose_log_scale, y, {.gp = {.noise = 0.1}, .options = {}}).empty());
  EXPECT_TRUE(proposed(propose_log_scale, y, {{}, {.transform = Transform::none}}).empty());
}

/// The most cycles in any kernel that is one move from this one.
Index cycles_after_a_move(const std::string& formula, double period) {
  const Grammar grammar({{"t"}}, 0, {.range = 1000});
  Index most = 0;
  for (const ExpressionPointer& kernel : grammar.neighbors(Kernel(formula).root(), {period})) {
    Index cycles = 0;
    for_each_term(*kernel, [&](const Term& term) { cycles += term.family->is_periodic ? 1 : 0; });
    most = std::max(most, cycles);
  }
  return most;
}

TEST(Grammar, ACycleIsAddedUnlessItIsAnOvertoneOrOneTooMany) {
  const std::string yearly = "matern32(t) + periodic(t, period=12)";
  EXPECT_EQ(cycles_after_a_move(yearly, 7), 2);
  EXPECT_EQ(cycles_after_a_move(yearly, 4), 1);
  EXPECT_EQ(cycles_after_a_move(yearly + " + periodic(t, period=50) + periodic(t, period=90)", 7),
            3);
}

TEST(Grammar, OnlyACycleThatSoonForgetsItsShapeIsChallengedByASmoothTerm) {
  const Grammar grammar({{"t"}}, 0, {.range = 1000});
  const Kernel kernel(
      "wiener(t) + periodic(t, period=24) * matern12(t, length=500) + "
      "periodic(t, period=100) * matern12(t, length=300)");
  const Grammar::Kernels rivals = grammar.without_fleeting_cycles(kernel.root());
  ASSERT_EQ(rivals.size(), 1);
  EXPECT_THAT(print_formula(*rivals.front()),
              testing::AllOf(testing::HasSubstr("period=24"), testing::HasSubstr("matern32"),
                             testing::Not(testing::HasSubstr("period=100"))));
}

TEST(Grammar, KernelsThatDifferOnlyInValuesAreTriedOnceButForTheirPeriods) {
  const Grammar grammar({{"t"}}, 0, {.range = 1000});
  const auto form = [&](const char* formula) { return grammar.form_of(*Kernel(formula).root()); };
  EXPECT_EQ(form("rbf(t, length=1) + linear(t)"), form("linear(t) + rbf(t, length=9)"));
  EXPECT_NE(form("periodic(t, period=7)"), form("periodic(t, period=12)"));
}

}  // namespace
}  // namespace kriga

#include "solver/choice.hpp"

#include <gmock/gmock.h>

#include "data/inputs.hpp"
#include "kriga/execution.hpp"
#include "numeric/random.hpp"

namespace kriga {
namespace {

SolverPlan reopened(Index rows, const std::string& device) {
  const Matrix x = Random(0).normals(rows, 2);
  const Process process{bind_kernel(*parse_formula("rbf"), checked(x), Binding::prior).program,
                        std::make_shared<const Rows>(Rows{x, Matrix::Ones(rows, 1)})};
  const ExecutionScope scope({.device = Device::cpu});
  return plan_to_reopen(process, {.name = "dense", .reason = "", .device = device});
}

TEST(Reopening, AGpusModelIsApproximateOnlyWhereTheHostCannotHoldIt) {
  EXPECT_TRUE(reopened(3000, "a card").exact());
  EXPECT_EQ(reopened(3000, "a card").warning, "");
  const SolverPlan plan = reopened(1'000'000, "a card");
  EXPECT_FALSE(plan.exact());
  EXPECT_THAT(plan.warning, testing::HasSubstr("approximate"));
  EXPECT_TRUE(reopened(1'000'000, "").exact());
}

}  // namespace
}  // namespace kriga

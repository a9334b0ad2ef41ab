#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "comparison.hpp"
#include "data/inputs.hpp"
#include "kernel/program.hpp"
#include "kernel/random_kernel.hpp"
#include "kriga/error.hpp"

namespace kriga {
namespace {

using testing::HasSubstr;

std::string complaint(const std::string& formula) {
  try {
    Kernel{formula}(Matrix::Zero(2, 2));
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(Formula, ErrorsPointAtThePlaceAndSuggest) {
  EXPECT_EQ(complaint("rbf() + mattern52()"),
            "bad kernel formula: unknown kernel 'mattern52'; did you mean 'matern52'?\n"
            "  rbf() + mattern52()\n"
            "          ^");
  EXPECT_THAT(complaint("rbf(lenght=2)"), HasSubstr("did you mean 'length'?"));
  EXPECT_THAT(complaint("rbf(length=-2)"), HasSubstr("length must be positive"));
  EXPECT_THAT(complaint("rbf(length=[1, 2, 3])"), HasSubstr("on 2 columns"));
  EXPECT_THAT(complaint("rbf(length=2y)"), HasSubstr("takes no unit"));
  EXPECT_THAT(complaint("rbf(x2)"), HasSubstr("not among the inputs"));
  EXPECT_THAT(complaint("rbf(0.5)"), HasSubstr("needs a keyword"));
  EXPECT_THAT(complaint("rbf() - bias()"), HasSubstr("not subtracted"));
  EXPECT_THAT(complaint("rbf() + 2"), HasSubstr("write bias()"));
  EXPECT_THAT(complaint("rbf(0"), HasSubstr("expected ',' or ')'"));
  EXPECT_THAT(complaint(std::string(100'000, '(')), HasSubstr("nest at most"));
}

TEST(Formula, PrintsWhatParsesBackToTheSameBits) {
  for (int index = 0; index < 60; ++index) {
    Random random(index);
    const Kernel kernel(random_kernel(index, 3, random).formula);
    const Matrix x = random.normals(5, 3);
    const auto program = bind_kernel(*kernel.root(), checked(x), Binding::fitted).program;
    const Kernel again(print_formula(*program->with_values(program->given_values())));
    EXPECT_TRUE(close(again(x), kernel(x), 0)) << again.formula();
  }
}

TEST(Formula, AnyColumnNameSurvives) {
  EXPECT_TRUE(rc::check([](const std::string& name) {
    const Kernel kernel(make_term({.family = find_family("rbf"), .columns = {name}}));
    RC_ASSERT(Kernel(kernel.formula()).named_columns() == std::vector{name});
  }));
}

TEST(Formula, ParametersHaveUniquePathsAndTimeUnits) {
  const Inputs x(Matrix::Zero(1, 2), {{"t", ColumnKind::time}, {"depth"}});
  const auto program =
      bind_kernel(*parse_formula("rbf() + rbf(t, length=36h) * periodic(t, period=fixed(1y))"), x,
                  Binding::prior)
          .program;
  std::vector<std::string> names;
  for (const Parameter& parameter : program->parameters) names.push_back(parameter.name);
  EXPECT_THAT(names, testing::ElementsAre("rbf_1.length.t", "rbf_1.length.depth", "rbf_1.sd",
                                          "rbf_2.length", "rbf_2.sd", "periodic.period",
                                          "periodic.length", "periodic.sd"));
  EXPECT_EQ(program->given_values()[3], 1.5);
  EXPECT_EQ(program->given_values()[5], 365.2425);
  EXPECT_TRUE(program->parameters[5].fixed);
}

}  // namespace
}  // namespace kriga

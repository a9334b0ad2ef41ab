#include "automatic/blunders.hpp"

#include <gmock/gmock.h>

#include "numeric/random.hpp"

namespace kriga {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<Index> strays(const Vector& errors, double noise_share = 1, double spread = 1) {
  return find_strays(
      {errors, errors, Vector::Constant(errors.size(), noise_share), Vector::Zero(errors.size())},
      fit_tails(errors), spread);
}

TEST(Blunders, NormalErrorsHaveNoneAndAFewFarOnesAreFoundWhateverTheirSize) {
  Vector errors = Random(1).normals(500, 1);
  EXPECT_THAT(strays(errors), IsEmpty());
  errors[3] = 8;
  errors[40] = -1e30;
  EXPECT_THAT(strays(errors), ElementsAre(3, 40));
  EXPECT_THAT(strays(1e-3 * errors.array() + 5), ElementsAre(3, 40));
}

TEST(Blunders, AmongHeavyTailsTheSameErrorIsNone) {
  Random random(2);
  Vector errors = random.normals(2000, 1);
  for (double& error : errors) error /= std::sqrt(random.gamma(1.5) / 1.5);
  errors[3] = 8;
  EXPECT_LE(fit_tails(errors).degrees, 4);
  EXPECT_THAT(strays(errors), testing::Not(testing::Contains(3)));
}

TEST(Blunders, AnErrorThatIsAllTheFunctionsMustBeFarAndLarge) {
  Vector errors = Random(3).normals(500, 1);
  errors[3] = 8;
  errors[4] = 20;
  EXPECT_THAT(strays(errors, 0), ElementsAre(4));
  EXPECT_THAT(strays(errors, 0, 100), IsEmpty());
}

std::vector<Index> first_of(const std::vector<Index>& rows, const std::vector<Index>& among) {
  return std::vector<Index>(rows.size(), rows.empty() ? 0 : among.front());
}

TEST(Blunders, ARowThatStraysOnlyWithoutAnotherBearsThatOneOut) {
  const Vector values{{20, 10, 0, 50}};
  Witnesses witnesses;
  EXPECT_THAT(witnesses.blunders({0, 3}, {values, Vector{{9, 1, 0, 50}}, {}}, first_of),
              ElementsAre(0, 3));
  EXPECT_THAT(witnesses.blunders({0, 1, 3}, {values, Vector{{12, 8, 0, 50}}, {0, 3}}, first_of),
              ElementsAre(3));
}

TEST(Blunders, ANeighbourOfTheSameValueBearsARowOut) {
  const Vector values{{5, 5.1, 9}};
  const Vector gaps{{0, 2, 4}};
  EXPECT_THAT(Witnesses().blunders({1, 2}, {values, gaps, {}}, first_of), ElementsAre(2));
}

}  // namespace
}  // namespace kriga

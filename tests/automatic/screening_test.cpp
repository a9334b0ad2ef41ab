#include "automatic/screening.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "data/name_hints.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A measured column and a second one, with stand-ins for the models that screening asks about.
class Screen : public testing::Test {
 protected:
  static constexpr Index rows = 40;

  Screening run(const Column& second, const Vector& values, bool keep_inputs = false) const {
    Matrix table(rows, 2);
    table << measured, values;
    const Inputs x(table, {first, second});
    const auto standing_with = [&](const std::vector<Index>& columns) {
      const double error = error_without * spread(y) * (columns.size() > 1 ? error_share : 1);
      return std::optional(Standing{-rows * std::log(error) - static_cast<double>(columns.size()),
                                    {Vector::Constant(rows, error)},
                                    {.rows = rows, .rmse = error}});
    };
    return screen_columns(x, schema_of(x), keep_inputs, {"y", x, y, {}}, standing_with);
  }
  bool keeps(const std::string& name, const Vector& values) const {
    return run({name}, values).schema.columns.size() == 2;
  }

  Column first{"a"};
  Vector measured = Random(0).normals(rows, 1);
  Vector y = Random(1).normals(rows, 1);
  Vector count = Vector::LinSpaced(rows, 1, rows);
  double error_without = 1;  ///< Over the target's sd.
  double error_share = 1;    ///< That the second column leaves.
};

TEST_F(Screen, AConstantIsWatchedEvenIfAllAreKept) {
  const Screening result = run({"b"}, Vector::Ones(rows), true);
  EXPECT_THAT(result.schema.positions, ElementsAre(0));
  EXPECT_THAT(result.schema.optional_positions, ElementsAre(1));
  EXPECT_EQ(result.assumptions.size(), 1);
}

TEST_F(Screen, OtherUnitsAreWatchedAndACloseRelativeIsAnInput) {
  const Vector fahrenheit = 1.8 * measured.array() + 32;
  EXPECT_THAT(run({"b"}, fahrenheit).schema.optional_positions, ElementsAre(1));
  EXPECT_THAT(run({"b"}, fahrenheit, true).schema.positions, ElementsAre(0, 1));
  EXPECT_TRUE(keeps("b", fahrenheit + 0.01 * y));
}

TEST_F(Screen, ANumberThatOnlyTellsTheDateIsNoInput) {
  first.kind = ColumnKind::time;
  measured = 30 * count;
  const Vector coarse = (count / 4).array().floor();
  EXPECT_FALSE(keeps("b", count + 0.01 * y));
  EXPECT_FALSE(keeps("year", coarse));
  EXPECT_TRUE(keeps("b", coarse));
}

TEST_F(Screen, LabelsThatAllDifferAreAnIdentifier) {
  Column labels{"b", ColumnKind::label};
  for (Index i = 0; i < rows; ++i) labels.labels.push_back(std::to_string(i));
  EXPECT_THAT(run(labels, count.array() - 1).notes.at(0).text, HasSubstr("an identifier"));
  EXPECT_TRUE(run(labels, (count / 2).array().floor()).notes.empty());
}

TEST_F(Screen, OnlyDistinctWholeNumbersThatCountOrIdentifyAreSuspect) {
  EXPECT_FALSE(keeps("b", count));
  EXPECT_FALSE(keeps("id", 37 * count));
  EXPECT_TRUE(keeps("b", 37 * count));
  EXPECT_TRUE(keeps("b", count.array() + 0.5));
  EXPECT_TRUE(keeps("b", count.array() + 1950));
  EXPECT_TRUE(keeps("day", count));
}

TEST_F(Screen, ACounterMustWinAndByFarUnderACountersName) {
  error_share = 0.8;
  EXPECT_TRUE(keeps("dose", count));
  EXPECT_FALSE(keeps("run", count));
  error_share = 0.5;
  EXPECT_TRUE(keeps("run", count));
}

TEST_F(Screen, TheRankOfTheTargetIsNoInputButASteadyRiseIs) {
  error_without = 0.5;
  error_share = 0.1;
  std::ranges::sort(y);
  EXPECT_FALSE(keeps("plot", count));
  y = count + 0.05 * measured;
  EXPECT_TRUE(keeps("plot", count));
}

TEST(WatchConstants, OnlyWhereTheEffectWouldHaveBeenLearned) {
  const Inputs x(Matrix{{1, 5}, {2, 5}, {3, 5}}, {{"a"}, {"b"}});
  const auto watched = [&](const GP& gp) {
    Screening screening{schema_of(x)};
    watch_constants(gp, x, screening);
    return screening.assumptions.size();
  };
  EXPECT_EQ(watched({}), 1);
  EXPECT_EQ(watched({.kernel = Kernel("rbf(a, b)")}), 1);
  EXPECT_EQ(watched({.kernel = Kernel("rbf(a, b, length=[1, 1])")}), 0);
  EXPECT_EQ(watched({.kernel = Kernel("rbf(a)")}), 0);
}

TEST(NameHints, TheLastWordThatIsNoUnitDecides) {
  for (const char* name : {"sampleId", "Unnamed: 0", "id_code", ""}) {
    EXPECT_EQ(hint_of(name), NameHint::identifier) << name;
  }
  for (const char* name : {"n", "sample_no", "x3"})
    EXPECT_EQ(hint_of(name), NameHint::counter) << name;
  for (const char* name : {"t", "time_s", "Time (h)"})
    EXPECT_EQ(hint_of(name), NameHint::time) << name;
  for (const char* name : {"T", "row_spacing", "day_length"}) {
    EXPECT_EQ(hint_of(name), NameHint::none) << name;
  }
  EXPECT_EQ(hint_of("lat_deg"), NameHint::latitude);
  EXPECT_EQ(hint_of("Longitude"), NameHint::longitude);
}

}  // namespace
}  // namespace kriga

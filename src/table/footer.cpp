#include "table/footer.hpp"

#include <algorithm>
#include <cmath>

#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

// As spreadsheets and statistics programs write them, folded.
constexpr auto total_words = std::to_array<std::string_view>(
    {"total",    "totals",        "subtotal", "sum",    "summe",      "gesamt", "gesamtergebnis",
     "ergebnis", "zwischensumme", "totale",   "totaal", "eindtotaal", "somme",  "suma",
     "soma",     "summa",         "razem",    "итого",  "итог",       "всего",  "合计",
     "总计",     "合計",          "総計",     "합계"});
constexpr auto statistic_words =
    std::to_array<std::string_view>({"mean",         "average",    "avg",     "median",
                                     "count",        "stdev",      "std dev", "standard deviation",
                                     "variance",     "minimum",    "maximum", "mittelwert",
                                     "durchschnitt", "anzahl",     "moyenne", "promedio",
                                     "média",        "gemiddelde", "среднее", "平均",
                                     "평균"});
constexpr auto hint_words = std::to_array<std::string_view>(
    {"all", "n", "sd", "std", "se", "sem", "var", "min", "max", "range", "media"});

bool is_among(const auto& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// "Total", "Grand total", "North Total", "Total général".
bool names_a_total(std::string_view name) {
  return is_among(total_words, name.substr(0, name.find(' '))) ||
         is_among(total_words, name.substr(name.rfind(' ') + 1));
}

bool starts_with_digit(std::string_view cell) { return cell[0] >= '0' && cell[0] <= '9'; }

std::size_t first_filled(const Record& record) {
  return std::ranges::find_if_not(record.cells, &std::string_view::empty) - record.cells.begin();
}

/// The row's first word, folded; empty if it starts with a value.
std::string name_of_row(const Record& record) {
  const std::size_t first = first_filled(record);
  if (first == record.cells.size()) return "";
  std::string_view name = record.cells[first];
  if (name.size() > 60 || name[0] == '-') return "";
  if (starts_with_digit(name) && name.find(' ') == std::string_view::npos) return "";
  if (starts_with_digit(name) && starts_with_digit(name.substr(name.size() - 1))) return "";
  if (name.ends_with(':') || name.ends_with('.')) name.remove_suffix(1);
  return folded(name);
}

/// Whether a cell is this sum, as far as rounding for display allows, under either decimal mark.
bool shows(const std::array<double, 2>& cell, const std::array<double, 2>& sum) {
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(a); };
  return near(cell[0], sum[0]) || near(cell[1], sum[1]);
}

bool is_zero(const std::array<double, 2>& cell) { return cell[0] == 0 || cell[1] == 0; }

}  // namespace

FooterFilter::FooterFilter(const Layout& layout, const Options& options,
                           const std::vector<Survey>& surveys, Accept accept)
    : layout_(layout),
      options_(options),
      surveys_(surveys),
      accept_(std::move(accept)),
      closed_sums_(surveys.size()) {
  for (const auto& [column, value] : options.where) labels_.insert(folded(value));
}

void FooterFilter::add(const Record& record) {
  constexpr Index longest_footer = 100;
  const Kind kind = options_.footer ? Kind::remark : kind_of(record);
  if (kind != Kind::data) {
    held_.push_back({kind, record.line, {record.cells.begin(), record.cells.end()}});
    if (std::ssize(held_) > options_.footer.value_or(longest_footer)) release_first();
    return;
  }
  while (!held_.empty()) release_first();
  if (accepted_ == 0) labels_.insert(name_of_row(record));
  accept_(record);
  ++accepted_;
}

void FooterFilter::release_first() {
  const Held row = std::move(held_.front());
  held_.pop_front();
  if (row.kind == Kind::subtotal) {
    skipped_.subtotals.push_back(row.line);
    std::ranges::transform(surveys_, closed_sums_.begin(), &Survey::sum);
    return;
  }
  if (row.kind == Kind::summary || row.kind == Kind::hint) labels_.insert(name_of_row(row.view()));
  accept_(row.view());
  ++accepted_;
}

FooterFilter::Skipped FooterFilter::finish() && {
  const auto count = [&](Kind kind) { return std::ranges::count(held_, kind, &Held::kind); };
  const bool has_summary = count(Kind::summary) + count(Kind::subtotal) > 0;
  const bool in_doubt = count(Kind::doubtful) > 0 || count(Kind::hint) > 1;
  while (!has_summary && count(Kind::doubtful) + count(Kind::hint) > 0) {
    if (in_doubt) skipped_.doubtful.push_back(held_.front().line);
    release_first();
  }
  for (const Held& row : held_) skipped_.below.push_back(row.line);
  return std::move(skipped_);
}

FooterFilter::Kind FooterFilter::kind_of(const Record& record) const {
  if (accepted_ == 0) return Kind::data;
  if (is_remark(record)) return Kind::remark;
  const std::string name = name_of_row(record);
  if (name.empty()) return kind_by_sums(record, false);
  if (labels_.contains(name)) return Kind::data;
  if (names_a_total(name) && closes_a_group(record)) return Kind::subtotal;
  if (is_among(total_words, name) || is_among(statistic_words, name)) return Kind::summary;

  const std::size_t first = first_filled(record);
  const bool misplaced = first < surveys_.size() && layout_.holds_values[first] &&
                         !is_absent(record.cells[first], options_) &&
                         !is_value(record.cells[first]);
  const bool hinted = is_among(hint_words, name) || names_a_total(name);
  if (hinted && misplaced) return Kind::summary;
  if (const Kind kind = kind_by_sums(record, hinted); kind != Kind::data) return kind;
  if (misplaced && surveys_[first].kind() == ColumnKind::time) return Kind::doubtful;
  return hinted ? Kind::hint : Kind::data;
}

/// Every number in the row must be its column's sum, and no date may vouch for it.
FooterFilter::Kind FooterFilter::kind_by_sums(const Record& record, bool hinted) const {
  if (accepted_ < 3) return Kind::data;
  Index sums = 0;
  bool unnamed = false;
  for (std::size_t j = 0; j < std::min(surveys_.size(), record.cells.size()); ++j) {
    const std::string_view cell = record.cells[j];
    unnamed = unnamed || (j == 0 && cell.empty() && surveys_[j].filled() == accepted_);
    if (!layout_.holds_values[j]) continue;
    const auto number = read_number(cell);
    if (number ? !shows(*number, surveys_[j].sum()) : is_value(cell)) return Kind::data;
    if (number && !is_zero(*number)) ++sums;
  }
  if (sums > 0 && (unnamed || hinted)) return Kind::summary;
  return sums > 1 ? Kind::doubtful : Kind::data;
}

/// Whether some number is the sum of the rows since the last subtotal, or of all.
bool FooterFilter::closes_a_group(const Record& record) const {
  for (std::size_t j = 0; j < std::min(surveys_.size(), record.cells.size()); ++j) {
    const auto number = read_number(record.cells[j]);
    if (!number || is_zero(*number)) continue;
    const std::array<double, 2> all = surveys_[j].sum();
    const std::array group = {all[0] - closed_sums_[j][0], all[1] - closed_sums_[j][1]};
    if (accepted_ > 1 && (shows(*number, all) || shows(*number, group))) return true;
  }
  return false;
}

/// Words where the data have values, and no value anywhere; or one cell of text, as "(4 rows)".
bool FooterFilter::is_remark(const Record& record) const {
  if (record.cells.size() == 1 && surveys_.size() > 1 && !is_value(record.cells[0])) {
    return std::any_of(layout_.holds_values.begin(), layout_.holds_values.end(), std::identity());
  }
  bool wordy = false;
  for (std::size_t j = 0; j < surveys_.size(); ++j) {
    if (!layout_.holds_values[j]) continue;
    if (j >= record.cells.size()) return true;
    const std::string_view cell = record.cells[j];
    if (is_absent(cell, options_) || is_placeholder(cell)) continue;
    if (starts_with_digit(cell) || is_value(cell) || resembles_value(cell) || is_non_detect(cell)) {
      return false;
    }
    wordy = true;
  }
  return wordy;
}

}  // namespace kriga::table

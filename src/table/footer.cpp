#include "table/footer.hpp"

#include <algorithm>
#include <cmath>

#include "table/cell.hpp"
#include "table/text.hpp"

namespace kriga::table {
namespace {

constexpr std::size_t longest_footer = 100;
/// Below a table's only summary, so few rows are more likely statistics of other names than data.
constexpr std::size_t most_stragglers = 5;

std::size_t first_filled(const Record& record) {
  return std::ranges::find_if_not(record.cells, &std::string_view::empty) - record.cells.begin();
}

using ByMark = std::array<double, 2>;

/// Whether a cell that reads as `numbers` shows one of these values, as far as rounding for display
/// allows.
bool shows(std::string_view cell, const ByMark& numbers, const ByMark& values) {
  return std::ranges::any_of(std::array{DecimalMark::point, DecimalMark::comma}, [&](auto mark) {
    const double number = numbers.at(static_cast<std::size_t>(mark));
    const double value = values.at(static_cast<std::size_t>(mark));
    if (value == std::round(value)) return number == value;
    const std::size_t at = cell.rfind(mark == DecimalMark::point ? '.' : ',');
    const bool has_decimals = at < cell.size() && cell.find_first_of("eE") > cell.size();
    const double last_digit = has_decimals ? std::pow(0.1, cell.size() - at - 1) : 0;
    return std::abs(number - value) <= std::max(0.51 * last_digit, 1e-3 * std::abs(value));
  });
}

}  // namespace

FooterFilter::FooterFilter(const Layout& layout, const Options& options,
                           const std::vector<Survey>& surveys, Accept accept)
    : layout_(layout),
      options_(options),
      surveys_(surveys),
      accept_(std::move(accept)),
      before_group_(surveys.size()) {
  for (const auto& [column, value] : options.where) labels_.insert(folded(value));
  for (const std::string& label : options.known_labels) labels_.insert(folded(label));
}

void FooterFilter::add(const Record& record) {
  if (options_.footer == 0) return void(accept_(record));
  if (!options_.footer && record.ordinary && started_ && held_.empty() && !after_summary_) {
    if (const Record* last = std::exchange(ordinary_, &record)) accept(*last, {});
    return;
  }
  settle();
  if (!options_.footer) return judge(record);
  last_rows_.emplace_back(record);
  if (std::ssize(last_rows_) <= *options_.footer) return;
  judge(last_rows_.front().view());
  last_rows_.pop_front();
}

void FooterFilter::settle() {
  if (ordinary_ != nullptr) judge(*std::exchange(ordinary_, nullptr));
}

bool FooterFilter::is_ordinary(const Record& record) const {
  const std::string_view first = record.cells.front();
  return !first.empty() && (is_digit(first.back()) || !is_misplaced(record, 0)) &&
         !is_blank(record, 0) && !is_remark(record) && !name_of_row(record);
}

void FooterFilter::judge(const Record& record) {
  const std::optional<RowName> name = name_of_row(record);
  const auto same_name = [&](const Held& row) { return row.name && row.name->key == name->key; };
  if (name && std::ranges::any_of(held_, same_name)) labels_.insert(name->key);

  const Kind kind = std::exchange(started_, true) ? kind_of(record, name) : Kind::data;
  if (kind == Kind::data) {
    release();
    accept(record, name);
  } else if (kind == Kind::summary) {
    for (const Held& row : std::exchange(held_, {})) verdict_.skipped.push_back(row.line);
    verdict_.skipped.push_back(record.line);
    if (name) summaries_.insert(name->key);
    after_summary_ = true;
    after_statistic_ = name && !name->is_total;
    below_summary_.clear();
  } else {
    held_.emplace_back(record, kind, name);
    if (held_.size() > longest_footer) release();
  }
}

bool FooterFilter::accept(const Record& record, const std::optional<RowName>& name) {
  if (std::exchange(after_summary_, false)) {
    ++groups_;
    std::ranges::transform(surveys_, before_group_.begin(), [](const Survey& column) {
      return Tally{column.sum(), column.filled()};
    });
  }
  if (!accept_(record)) return false;
  if (groups_ > 0 && below_summary_.size() <= most_stragglers)
    below_summary_.push_back(record.line);
  if (++accepted_ == 1 && name && name->is_total) first_total_.emplace(record);
  if (name && labels_.insert(name->key).second) {
    if (summaries_.contains(name->key)) verdict_.doubtful.push_back(record.line);
    if (name->match == RowName::Match::whole)
      verdict_.namesake.offer(record.line, record.cells[name->column]);
  }
  return true;
}

/// As "SD" does after "Mean", but not as the next state after a subtotal.
bool FooterFilter::continues_summary(const Held& row) const {
  if (!after_summary_ || row.kind == Kind::blank || row.kind == Kind::remark) return false;
  return !row.name || (!labels_.contains(row.name->key) &&
                       (after_statistic_ || row.name->match != RowName::Match::hint));
}

/// Data follow the rows that are held.
void FooterFilter::release() {
  for (const Held& row : std::exchange(held_, {})) {
    if (continues_summary(row)) {
      verdict_.skipped.push_back(row.line);
    } else if (accept(row.view(), row.name) && row.kind == Kind::partial &&
               std::ranges::count(verdict_.doubtful, row.line) == 0) {
      verdict_.doubtful.push_back(row.line);
    }
  }
}

FooterFilter::Verdict FooterFilter::finish() && {
  const auto count = [&](Kind kind) { return std::ranges::count(held_, kind, &Held::kind); };
  const bool summed_up = after_summary_ || count(Kind::partial) > 0;
  std::vector<Index> last_in_doubt;
  if (groups_ == 1 && !summed_up && below_summary_.size() <= most_stragglers) {
    last_in_doubt = below_summary_;
  }
  const bool in_doubt = count(Kind::suspect) > 0 || count(Kind::hint) > 1 || !last_in_doubt.empty();
  for (const Held& row : held_) {
    if (row.kind == Kind::remark || (row.kind == Kind::blank ? after_summary_ : summed_up)) {
      verdict_.skipped.push_back(row.line);
    } else if (accept(row.view(), row.name) && row.kind != Kind::blank) {
      if (in_doubt) last_in_doubt.push_back(row.line);
      if (row.name) verdict_.namesake.offer(row.line, row.cells[row.name->column]);
    }
  }
  check_first_row();
  if (verdict_.doubtful.empty() && !last_in_doubt.empty() && !options_.footer) {
    verdict_.doubtful = std::move(last_in_doubt);
    const auto is_below = [&](Index line) { return line > verdict_.doubtful.front(); };
    verdict_.doubtful_footer =
        std::ssize(verdict_.doubtful) + std::ranges::count_if(verdict_.skipped, is_below);
  }
  for (const Held& row : last_rows_) verdict_.skipped.push_back(row.line);
  return std::move(verdict_);
}

/// A total that comes first is half of the sum of all.
void FooterFilter::check_first_row() {
  if (!first_total_ || accepted_ < 3) return;
  const std::vector<std::string>& cells = first_total_->cells;
  for (std::size_t j = 0; j < std::min(surveys_.size(), cells.size()); ++j) {
    const auto [point, comma] = surveys_[j].sum();
    const auto numbers = read_number(cells[j]);
    if (point == 0 || !numbers || !shows(cells[j], *numbers, {point / 2, comma / 2})) continue;
    verdict_.doubtful.insert(verdict_.doubtful.begin(), first_total_->line);
    return;
  }
}

FooterFilter::Kind FooterFilter::kind_of(const Record& record,
                                         const std::optional<RowName>& name) const {
  using enum RowName::Match;
  if (is_remark(record)) return Kind::remark;
  if (!name) return kind_of_unnamed(record);
  if (labels_.contains(name->key)) return Kind::data;
  if (is_misplaced(record, name->column))
    return name->match == whole ? Kind::summary : Kind::partial;
  const Proof proof = check_numbers(record, name->column + 1, name->match != hint);
  if (proof.matches > 0 && proof.matches == proof.numbers) return Kind::summary;
  if (proof.matches > 0 && name->is_total) return Kind::partial;
  if (name->match != whole) return Kind::hint;
  return proof.numbers == 0 && name->is_total ? Kind::remark : Kind::suspect;
}

FooterFilter::Kind FooterFilter::kind_of_unnamed(const Record& record) const {
  const std::size_t first = first_filled(record);
  if (is_misplaced(record, first) &&
      (after_summary_ || surveys_[first].kind() == ColumnKind::time)) {
    return Kind::suspect;
  }
  if (is_blank(record, first)) return Kind::blank;
  // With no name to go by, every number must be a sum, of more rows than 1 + 2 = 3 has.
  if (accepted_ < 4) return Kind::data;
  const Proof proof = check_numbers(record, 0, false);
  if (proof.matches == 0 || proof.matches < proof.numbers) return Kind::data;
  if (first > 0 && surveys_[0].filled() == accepted_) return Kind::partial;
  return proof.matches > 1 ? Kind::suspect : Kind::data;
}

/// Against the sums, and perhaps the means, of all rows or of those since the last summary. A date
/// counts as a number that does not match.
FooterFilter::Proof FooterFilter::check_numbers(const Record& record, std::size_t first,
                                                bool with_means) const {
  Proof proof;
  for (std::size_t j = first; j < std::min(surveys_.size(), record.cells.size()); ++j) {
    const std::string_view cell = record.cells[j];
    if (!layout_.holds_values[j]) continue;
    const auto numbers = read_number(cell);
    if (numbers ? shows(cell, *numbers, {0, 0}) : !read_time(cell)) continue;
    const auto sums_up = [&](const Tally& before) {
      const auto [point, comma] = surveys_[j].sum();
      const std::array sum = {point - before.sum[0], comma - before.sum[1]};
      const auto count = static_cast<double>(surveys_[j].filled() - before.count);
      return numbers && (shows(cell, *numbers, sum) ||
                         (with_means && shows(cell, *numbers, {sum[0] / count, sum[1] / count})));
    };
    ++proof.numbers;
    if (sums_up({}) || (groups_ > 0 && sums_up(before_group_[j]))) {
      ++proof.matches;
    } else if (first == 0) {
      break;
    }
  }
  return proof;
}

/// A label, and nothing after it.
bool FooterFilter::is_blank(const Record& record, std::size_t first) const {
  return first + 1 < surveys_.size() && !layout_.holds_values[first] &&
         std::ranges::all_of(std::span(record.cells).subspan(first + 1), &std::string_view::empty);
}

/// A word in a column of values.
bool FooterFilter::is_misplaced(const Record& record, std::size_t column) const {
  return column < std::min(surveys_.size(), record.cells.size()) && layout_.holds_values[column] &&
         !is_absent(record.cells[column], options_) && !is_value(record.cells[column]) &&
         !read_limit(record.cells[column]);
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
    if (j < record.numbers.size() && record.numbers[j] && options_.missing.empty()) return false;
    const std::string_view cell = record.cells[j];
    if (is_absent(cell, options_) || is_placeholder(cell)) continue;
    if (is_digit(cell[0]) || is_value(cell) || resembles_value(cell) || is_non_detect(cell) ||
        read_limit(cell)) {
      return false;
    }
    wordy = true;
  }
  return wordy;
}

}  // namespace kriga::table

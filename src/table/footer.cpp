#include "table/footer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kriga::table {
namespace {

constexpr std::size_t longest_footer = 100;
/// Below a table's only summary, so few rows are more likely statistics of other names than data.
constexpr std::size_t most_stragglers = 5;
/// With no name to go by, sums must be of more rows than 1 + 2 = 3 has.
constexpr Index fewest_summed = 4;

// As spreadsheets and statistics programs write them, folded and without full stops.
constexpr std::string_view total_words =
    "|total|totals|subtotal|sum|summe|gesamt|gesamtergebnis|ergebnis|zwischensumme|totale|totaal"
    "|eindtotaal|somme|suma|soma|summa|razem|итого|итог|всего|合计|总计|合計|総計|합계|overall|";
constexpr std::string_view statistic_words =
    "|mean|average|avg|median|count|stdev|stddev|std dev|st dev|std error|standard deviation"
    "|standard error|variance|minimum|maximum|anzahl|mittelwert|durchschnitt|moyenne|promedio|média"
    "|gemiddelde|среднее|平均|평균|";
constexpr std::string_view hint_words = "|all|n|sd|std|se|sem|cv|rsd|var|min|max|range|media|";

/// Whether a cell that reads as `numbers` shows one of these values, as far as rounding for display
/// allows. Both are by `DecimalMark`.
bool shows(std::string_view cell, std::array<double, 2> numbers, std::array<double, 2> values) {
  return std::ranges::any_of(std::array{0, 1}, [&](int mark) {
    const double value = values[mark];
    if (value == std::round(value)) return numbers[mark] == value;
    const std::size_t at = cell.rfind(".,"[mark]);
    const bool has_decimals = at < cell.size() && cell.find_first_of("eE") > cell.size();
    const double last_digit =
        has_decimals ? std::pow(0.1, std::count_if(&cell[at], cell.end(), is_digit)) : 0;
    return std::abs(numbers[mark] - value) <= std::max(0.51 * last_digit, 1e-3 * std::abs(value));
  });
}

Number amount_of_quantity(std::string_view cell) {
  if (cell.empty() || (is_digit(cell.front()) && is_digit(cell.back()))) return {};  // A time.
  const auto quantity = read_quantity(cell);
  return quantity ? read_number(quantity->number) : Number();
}

inline Number amount_in(const Record& record, std::size_t column) {
  if (column >= record.cells.size()) return {};
  return record.numbers[column] ? record.numbers[column] : amount_of_quantity(record.cells[column]);
}

}  // namespace

FooterFilter::Held::Held(const Record& row, const Suspicion& its_suspicion)
    : texts(row.cells.begin(), row.cells.end()),
      cells(texts.begin(), texts.end()),
      numbers(row.numbers.begin(), row.numbers.end()),
      record{row.line, cells, numbers, false, row.spans_lines},
      name(its_suspicion.name),
      suspicion(its_suspicion) {
  suspicion.name = name;
}

FooterFilter::FooterFilter(const Layout& layout, const Options& options, Accept accept)
    : layout_(layout), options_(options), accept_(std::move(accept)), all_(layout.header.size()) {
  for (const Condition& condition : options.where) {
    for (const std::string& value : condition.values) labels_[value] = 0;
  }
  for (const std::string& label : options.known_labels) labels_[label] = 0;
}

void FooterFilter::add(const Record& record) {
  if (!options_.footer) return judge(record);
  if (options_.footer == 0) return void(accept_(record));
  last_rows_.emplace_back(record, Suspicion());
  if (std::ssize(last_rows_) <= *options_.footer) return;
  judge(last_rows_.front().record);
  last_rows_.pop_front();
}

void FooterFilter::judge(const Record& record) {
  Suspicion suspicion = name_of(record);
  suspicion.is_remark = rows_ > 0 && is_remark(record);
  if (rows_ > 0 && !suspicion.is_remark && is_summary(record, suspicion)) {
    for (; !held_.empty(); held_.pop_front()) verdict_.skipped.push_back(held_[0].record.line);
    verdict_.skipped.push_back(record.line);
    summaries_.emplace(suspicion.name);
    after_summary_ = true;
    after_total_ = suspicion.is_total;
    return;
  }
  // A label alone, below a suspect, may be the heading of a group or a last remark.
  const bool is_heading = (after_summary_ || !held_.empty()) && !layout_.holds_values[0] &&
                          std::ranges::all_of(record.cells.subspan(1), &std::string_view::empty);
  if (rows_ > 0 && (suspicion.is_remark || !suspicion.name.empty() || is_heading)) {
    held_.emplace_back(record, suspicion);
    if (held_.size() > longest_footer) release();
  } else {
    if (!held_.empty()) release();
    accept(record, suspicion);
  }
}

/// Looks at the first two cells that are filled.
FooterFilter::Suspicion FooterFilter::name_of(const Record& record) {
  for (std::size_t j = 0, filled = 0; j < record.cells.size() && filled < 2; ++j) {
    const std::string_view cell = record.cells[j];
    if (cell.empty()) continue;
    ++filled;
    if (record.numbers[j] || cell.size() > 60 || (starts_number(cell[0]) && is_digit(cell.back())))
      continue;
    if (!held_.empty() && std::ranges::count(held_, cell, &Held::name) > 0)
      labels_.emplace(cell, 0);
    if (const auto label = labels_.find(cell); label != labels_.end()) {
      label->second = 0;
      continue;
    }
    std::string key = folded(cell.substr(0, cell.find('(')));
    std::erase_if(key, [](char c) { return c == '.' || c == ':' || c == '%' || c == '|'; });
    const std::string_view name =
        trimmed(std::string_view(key).substr(key.starts_with("grand ") ? 6 : 0));
    const std::string_view first = name.substr(0, name.find(' '));
    for (const std::string_view word : {name, first, name.substr(name.rfind(' ') + 1)}) {
      const bool is_total = is_listed(total_words, word);
      if (is_total || is_listed(statistic_words, word))
        return {.name = cell, .is_total = is_total, .is_clear = word == name, .may_be_mean = true};
      if (word == name && is_listed(hint_words, word)) return {cell};
      if (first == name) break;
    }
    if (labels_.size() < most_words_kept) labels_.emplace(cell, 0);
  }
  return {};
}

/// Also one cell of text, as "(4 rows)".
bool FooterFilter::is_remark(const Record& record) const {
  const std::vector<bool>& holds_values = layout_.holds_values;
  if (record.cells.size() == 1 && all_.size() > 1 && !is_value(record.cells[0]))
    return std::ranges::count(holds_values, true) > 0;
  bool wordy = false;
  for (std::size_t j = 0; j < all_.size(); ++j) {
    if (!holds_values[j]) continue;
    if (j >= record.cells.size()) return true;
    const std::string_view cell = record.cells[j];
    if (record.numbers[j] || (!cell.empty() && is_digit(cell[0]) && options_.missing.empty()))
      return false;
    if (is_absent(cell, options_) || is_placeholder(cell)) continue;
    if (is_digit(cell[0]) || is_value(cell) || resembles_value(cell) || is_non_detect(cell) ||
        read_limit(cell))
      return false;
    wordy = true;
  }
  return wordy;
}

/// Holds the numbers against the sums, and perhaps the means, of all rows or of those since the
/// last summary. Zeros prove nothing, and a date counts as a number that does not match.
bool FooterFilter::is_summary(const Record& record, Suspicion& suspicion) const {
  const bool is_named = !suspicion.name.empty();
  if (!is_named && !(record.cells[0].empty() && has_first_cells_ && rows_ >= fewest_summed))
    return false;
  Index numbers = 0;
  Index matches = 0;
  for (std::size_t j = 0; j < std::min(all_.size(), record.cells.size()); ++j) {
    const std::string_view cell = record.cells[j];
    if (is_named && cell == suspicion.name) {
      if (layout_.holds_values[j]) return !is_absent(cell, options_);
      numbers = matches = 0;  // Those before the name are the group's.
    }
    if (!layout_.holds_values[j]) continue;
    const Number amount = amount_in(record, j);
    if (amount ? shows(cell, amount.both(), {0, 0}) : !read_time(cell)) continue;
    const auto sums_up = [&](const Tally& before) {
      const std::array sum = {all_[j].sum[0] - before.sum[0], all_[j].sum[1] - before.sum[1]};
      const double count = all_[j].count - before.count;
      return shows(cell, amount.both(), sum) ||
             (suspicion.may_be_mean &&
              shows(cell, amount.both(), {sum[0] / count, sum[1] / count}));
    };
    ++numbers;
    if (amount && (sums_up({}) || (groups_ > 0 && sums_up(before_group_[j])))) ++matches;
  }
  suspicion.is_partial = matches > 0 && suspicion.is_total;
  suspicion.is_remark = numbers == 0 && suspicion.is_total && suspicion.is_clear;
  return matches > 0 && matches == numbers;
}

bool FooterFilter::accept(const Record& record, const Suspicion& suspicion) {
  if (std::exchange(after_summary_, false)) {
    ++groups_;
    before_group_ = all_;
  }
  ++rows_;
  has_first_cells_ = has_first_cells_ && !record.cells[0].empty();
  for (std::size_t j = 0; j < all_.size(); ++j) {
    Tally& tally = all_[j];
    if (!layout_.holds_values[j] || !(tally.last = amount_in(record, j))) continue;
    tally.sum = {tally.sum[0] + tally.last.point, tally.sum[1] + tally.last.comma};
    ++tally.count;
  }
  last_line_ = accept_(record) ? record.line : 0;
  if (last_line_ == 0) return false;
  if (groups_ > 0 && below_summary_.size() <= most_stragglers) below_summary_.push_back(last_line_);
  if (suspicion.name.empty()) return true;

  if (suspicion.is_partial || summaries_.contains(suspicion.name))
    verdict_.doubtful.push_back(record.line);
  if (suspicion.is_clear) verdict_.namesake.offer(record.line, suspicion.name);
  labels_.emplace(suspicion.name, suspicion.is_total && suspicion.is_clear ? record.line : 0);
  return true;
}

/// Data follow the rows that are held. "SD" goes with a "Mean" above it, but after a subtotal it
/// is the next state.
void FooterFilter::release() {
  for (; !held_.empty(); held_.pop_front()) {
    const Held& row = held_.front();
    if (after_summary_ && !row.name.empty() && !labels_.contains(row.name) &&
        (!after_total_ || row.suspicion.is_clear)) {
      verdict_.skipped.push_back(row.record.line);
    } else {
      accept(row.record, row.suspicion);
    }
  }
}

/// As a spreadsheet's AutoSum leaves a table of numbers alone.
bool FooterFilter::ends_with_sums() const {
  Index matches = 0;
  for (std::size_t j = 0; j < all_.size(); ++j) {
    const auto& [sum, count, last] = all_[j];
    if (!layout_.holds_values[j] || (last && shows("", last.both(), {0, 0}))) continue;
    if (!last || !shows("", last.both(), {sum[0] / 2, sum[1] / 2})) return false;
    ++matches;
  }
  return matches > 1 && rows_ > fewest_summed;
}

FooterFilter::Verdict FooterFilter::finish() && {
  const auto count = [&](bool Suspicion::*trait) {
    return std::ranges::count_if(held_, [&](const Held& row) { return row.suspicion.*trait; });
  };
  const bool summed_up = after_summary_ || count(&Suspicion::is_partial) > 0;
  std::vector<Index> last;
  if (!summed_up && last_line_ > 0 && ends_with_sums()) last = {last_line_};
  if (!summed_up && groups_ == 1 && below_summary_.size() <= most_stragglers) last = below_summary_;
  const bool in_doubt = std::ssize(held_) - std::ranges::count(held_, "", &Held::name) > 1;
  for (const Held& row : held_) {
    if (summed_up || row.suspicion.is_remark) {
      verdict_.skipped.push_back(row.record.line);
    } else if (accept(row.record, row.suspicion)) {
      labels_[row.name] = 0;
      if (in_doubt || !last.empty() || row.suspicion.is_clear) last.push_back(row.record.line);
    }
  }
  std::vector<Index>& doubtful = verdict_.doubtful;
  for (const auto& [label, line] : labels_) {
    if (line > 0 && std::ranges::count(doubtful, line) == 0) doubtful.push_back(line);
  }
  std::ranges::sort(doubtful);
  if (doubtful.empty() && !last.empty() && !options_.footer) {
    doubtful = last;
    const auto is_below = [&](Index line) { return line > last.front(); };
    verdict_.doubtful_footer = std::ssize(last) + std::ranges::count_if(verdict_.skipped, is_below);
  }
  for (const Held& row : last_rows_) verdict_.skipped.push_back(row.record.line);
  return std::move(verdict_);
}

}  // namespace kriga::table

#include "table/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "kriga/error.hpp"
#include "table/records.hpp"

namespace kriga::table {
namespace {

enum class Content { nothing, value, text, quantity };

struct SampledRow {
  Index line = 0;
  bool comment = false;
  std::vector<std::string> cells;
  std::vector<Content> contents;
  std::size_t filled = 0;  ///< The width without the empty cells at the end.

  Index count(Content content) const { return std::ranges::count(contents, content); }
  Index values() const { return comment ? 0 : count(Content::value); }
};

SampledRow sampled(const Record& record, char separator, const Options& options) {
  SampledRow row{record.line, record.comment, {record.cells.begin(), record.cells.end()}, {}};
  if (row.comment) {
    std::string& first = row.cells.front();
    first = std::string(trimmed(first.erase(0, first.find_first_not_of('#'))));
    if (first.empty() && separator == ' ') row.cells.erase(row.cells.begin());
  }
  for (const std::string& cell : row.cells) {
    const bool declared = (std::ranges::count(options.missing, cell) > 0 && !is_value(cell)) ||
                          ((is_non_detect(cell) || read_limit(cell)) &&
                           std::ranges::count(options.expected, cell) == 0);
    row.contents.push_back(is_missing(cell) || is_placeholder(cell) || declared ? Content::nothing
                           : is_value(cell)                                     ? Content::value
                           : read_quantity(cell) && resembles_value(cell)       ? Content::quantity
                                                                                : Content::text);
    if (!cell.empty()) row.filled = row.contents.size();
  }
  return row;
}

/// "400 nm" is a value in a column of its like, and otherwise a name or a unit.
void settle_quantities(std::span<SampledRow> rows) {
  std::vector<Index> lead;
  for (const SampledRow& row : rows) {
    lead.resize(std::max(lead.size(), row.contents.size()));
    for (std::size_t j = 0; j < row.contents.size() && !row.comment; ++j)
      lead[j] += (row.contents[j] == Content::quantity) - (row.contents[j] == Content::value);
  }
  for (SampledRow& row : rows) {
    for (std::size_t j = 0; j < row.contents.size(); ++j) {
      if (row.contents[j] == Content::quantity)
        row.contents[j] = lead[j] > (&row == rows.data() ? 1 : 0) ? Content::value : Content::text;
    }
  }
}

/// What the rows of data look like: those of the width that holds the most values.
struct Shape {
  Index values = 0;
  std::size_t filled = 0;
  std::vector<bool> holds_values;

  explicit Shape(std::span<const SampledRow> rows) {
    std::map<std::size_t, Index> values_by_width;
    for (const SampledRow& row : rows) values_by_width[row.cells.size()] += row.values();
    std::size_t width = 0;
    for (const auto& [candidate, count] : values_by_width) {
      if (count > values) std::tie(width, values) = std::pair(candidate, count);
    }
    std::vector<Index> lead(width);
    for (const SampledRow& row : rows) {
      if (row.cells.size() != width || row.values() == 0) continue;
      filled = std::max(filled, row.filled);
      for (std::size_t j = 0; j < width; ++j) {
        if (row.contents[j] == Content::value) lead[j] += 2;
        if (row.contents[j] == Content::text) lead[j] -= 1;
      }
    }
    for (const Index votes : lead) holds_values.push_back(votes > 0);
  }

  bool fits(const SampledRow& header) const {
    return header.cells.size() >= filled && header.filled <= holds_values.size();
  }

  /// Whether the row has words where the data have values, as a header or a row of units does.
  bool interrupted_by(const SampledRow& row) const {
    for (std::size_t j = 0; j < std::min(row.cells.size(), holds_values.size()); ++j) {
      if (holds_values[j] && row.contents[j] == Content::text) return true;
    }
    return values == 0;
  }
};

struct Header {
  const SampledRow* row = nullptr;
  Index expected_names = 0;
};

/// A row that holds a name which the caller expects may lie anywhere. Failing one, the header is
/// the wordiest row above the data.
Header find_header(std::span<const SampledRow> rows, const std::set<std::string>& expected) {
  const Shape shape(rows);
  Header best;
  std::tuple<bool, bool, bool, bool, Index, Index> best_rank;
  bool below_data = false;
  for (const SampledRow& row : rows) {
    const bool wordy = shape.interrupted_by(row);
    const Index names = !wordy && &row != rows.data()
                            ? 0
                            : std::ranges::count_if(row.cells, [&](const std::string& cell) {
                                return expected.contains(folded(cell));
                              });
    const bool fits = shape.fits(row);
    if ((names > 0 || (wordy && !below_data)) && (fits || !row.comment)) {
      const Index words = shape.values > 0 ? row.count(Content::text) : 0;
      // A row of data may have a mark such as MM that is also a column's name.
      const bool mostly_words = row.count(Content::text) > row.count(Content::value);
      const std::tuple rank(names > 0, fits, mostly_words || names > 1, !row.comment, names, words);
      if (best.row == nullptr || rank > best_rank) {
        best = {&row, names};
        best_rank = rank;
      }
    }
    below_data = below_data || (!wordy && row.values() > 0 && fits);
  }
  return best;
}

/// GSLIB and Geo-EAS have a title, the number of columns and perhaps a grid's sizes, a line for
/// each column's name, and then numbers between blanks.
std::optional<Layout> gslib_layout(std::span<const SampledRow> rows, Index skip,
                                   const std::set<std::string>& expected) {
  const auto sizes = std::ranges::find(rows, skip + 2, &SampledRow::line);
  if (sizes == rows.end() || sizes->cells.empty()) return {};
  const double width = read_number(sizes->cells[0], DecimalMark::point);
  if (!(width >= 1 && width + 1 < static_cast<double>(rows.end() - sizes))) return {};
  const std::span names(sizes + 1, static_cast<std::size_t>(width));
  const SampledRow& data = *(sizes + 1 + std::ssize(names));
  const auto is_name = [](const SampledRow& row) {
    return row.filled > 0 && !is_value(row.cells[0]);
  };
  if (static_cast<double>(data.cells.size()) != width || data.values() == 0 ||
      data.count(Content::text) > 0 || !std::ranges::all_of(names, is_name)) {
    return {};
  }
  Layout layout{.separator = ' ', .header_line = names[0].line, .first_line = data.line};
  for (const SampledRow& row : names)
    layout.header.push_back(fmt::to_string(fmt::join(row.cells, " ")));
  // A column of numbers with a stray word looks the same.
  if (width == 1 && !expected.contains(folded(layout.header[0]))) return {};
  layout.holds_values.assign(names.size(), true);
  layout.units.resize(names.size());
  return layout;
}

struct Attempt {
  Layout layout;
  std::tuple<bool, bool, bool, Index, Index, bool> rank;
  std::exception_ptr failure;  ///< Of splitting, which under the wrong separator is no fault.
};

Attempt attempt(Source& source, char separator, const Options& options,
                const std::set<std::string>& expected) {
  constexpr std::size_t most_rows = 1000;
  constexpr std::size_t most_cells = 50'000;
  Attempt result;
  std::vector<SampledRow> rows;
  try {
    std::size_t cells = 0;
    RecordReader(source, separator, options.skip).visit_while([&](const Record& record) {
      // However many comments there are, they leave room for the data.
      if (!record.comment || (rows.size() <= most_rows / 2 && cells <= most_cells / 2))
        cells += rows.emplace_back(sampled(record, separator, options)).cells.size();
      if (!record.comment) cells += record.cells.front().size() / 16;  // A wide row, left whole.
      return rows.size() < most_rows && cells < most_cells;
    });
  } catch (const DataError&) {
    result.failure = std::current_exception();
  }

  settle_quantities(rows);
  if (auto gslib = separator == ' ' ? gslib_layout(rows, options.skip, expected) : std::nullopt)
    return {std::move(*gslib), {true, true, true, 0, 0, true}, result.failure};

  Layout& layout = result.layout;
  layout.separator = separator;
  layout.first_line = options.skip + 1;
  const Header header = find_header(rows, expected);
  std::span<const SampledRow> below = rows;
  if (header.row != nullptr) {
    for (; below.data() != header.row; below = below.subspan(1)) {
      if (!below.front().comment) layout.title_lines.push_back(below.front().line);
    }
    below = below.subspan(1);
    layout.header = header.row->cells;
    layout.header_line = header.row->line;
    layout.first_line = layout.header_line + 1;
  }

  const Shape shape(below);
  for (const SampledRow& row : below) {
    if (row.comment) continue;
    if (row.values() > 0 || shape.values == 0 || !shape.interrupted_by(row)) break;
    if (layout.unit_lines.empty()) layout.units = row.cells;
    layout.unit_lines.push_back(row.line);
    layout.first_line = row.line + 1;
  }
  if (header.row == nullptr) layout.header.resize(shape.filled);
  layout.holds_values = shape.holds_values;
  layout.holds_values.resize(layout.header.size());
  layout.units.resize(layout.header.size());
  const bool agrees = shape.values > 0 && (header.row == nullptr || shape.fits(*header.row));
  // Blanks also come inside cells, so they separate only where no mark does the job.
  const bool marked = separator != ' ' && layout.header.size() > 1;
  result.rank = {
      /*is GSLIB*/ false,    agrees,       agrees && marked && header.row != nullptr,
      header.expected_names, shape.values, marked};
  return result;
}

}  // namespace

Layout find_layout(Source& source, const Options& options) {
  std::set<std::string> expected;
  for (const std::string& name : options.expected) expected.insert(folded(name));
  for (const Condition& condition : options.where) expected.insert(folded(condition.column));
  for (const auto& [date, parts] : options.known.date_parts) {
    if (!parts.empty()) expected.insert(folded(parts.front()));
  }

  // A tie goes to the earlier one: commas inside cells are far commoner than tabs or semicolons.
  const std::string separators = !source.sheet().empty() ? ","
                                 : options.separator     ? std::string(1, *options.separator)
                                                         : "\t;,| ";
  std::optional<Attempt> best;
  for (const char separator : separators) {
    Attempt next = attempt(source, separator, options, expected);
    if (!best || next.rank > best->rank) best = std::move(next);
  }
  if (best->failure) std::rethrow_exception(best->failure);
  if (best->layout.header.empty()) throw DataError(fmt::format("{} is empty", source.name()));
  return std::move(best->layout);
}

}  // namespace kriga::table

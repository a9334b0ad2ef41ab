// Rows that sum up the data, or remark on it, and are no part of it.
//
// "Total" may also be a label and "SD" a state, so a name alone proves nothing. A named row is
// skipped where its numbers are the sums or means of the rows above. Other suspects are held back
// until the next rows show what they are, and those that stay in doubt are the user's to settle.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "table/layout.hpp"
#include "table/row_name.hpp"
#include "table/survey.hpp"

namespace kriga::table {

class FooterFilter {
 public:
  /// Called with each row of data in turn. If the row is wanted, it adds it to the surveys and
  /// returns true.
  using Accept = std::function<bool(const Record&)>;

  FooterFilter(const Layout& layout, const Options& options, const std::vector<Survey>& surveys,
               Accept accept);

  /// Whether only its sums could tell against the row. Any thread may ask.
  bool is_ordinary(const Record& record) const;
  /// The record must last until `settle`.
  void add(const Record& record);
  void settle();

  struct Verdict {
    std::vector<Index> skipped = {};
    std::vector<Index> doubtful = {};  ///< Accepted, though they may be totals.
    Index doubtful_footer = 0;         ///< The rows from those on, if they end the table.
    Witness namesake = {};             ///< The first name of a summary that was taken for a label.
  };
  Verdict finish() &&;

 private:
  /// What becomes of each kind if data follow it, and if the table ends:
  enum class Kind {
    data,
    summary,  ///< Skipped at once.
    blank,    ///< No value at all: data, unless it goes with a summary.
    remark,   ///< Data; skipped.
    partial,  ///< Some of its numbers add up: in doubt; skipped.
    suspect,  ///< Data; in doubt, unless it goes with a summary.
    hint,     ///< The same, but data too if it ends the table alone.
  };
  struct Held {
    explicit Held(const Record& record, Kind its_kind = Kind::data,
                  std::optional<RowName> its_name = {})
        : line(record.line),
          cells(record.cells.begin(), record.cells.end()),
          kind(its_kind),
          name(std::move(its_name)) {}

    Index line;
    std::vector<std::string> cells;
    Kind kind;
    std::optional<RowName> name;

    Record view() const { return {line, false, {cells.begin(), cells.end()}}; }
  };
  struct Tally {
    std::array<double, 2> sum = {};  ///< By `DecimalMark`.
    Index count = 0;
  };
  /// Of a row's numbers, zeros aside.
  struct Proof {
    Index numbers = 0;
    Index matches = 0;
  };

  void judge(const Record& record);
  Kind kind_of(const Record& record, const std::optional<RowName>& name) const;
  Kind kind_of_unnamed(const Record& record) const;
  Proof check_numbers(const Record& record, std::size_t first, bool with_means) const;
  bool is_blank(const Record& record, std::size_t first) const;
  bool is_remark(const Record& record) const;
  bool is_misplaced(const Record& record, std::size_t column) const;
  bool continues_summary(const Held& row) const;
  bool accept(const Record& record, const std::optional<RowName>& name);
  void release();
  void check_first_row();

  const Layout& layout_;
  const Options& options_;
  const std::vector<Survey>& surveys_;
  Accept accept_;
  const Record* ordinary_ = nullptr;  ///< The last row. Its sums count only if no such row follows.
  std::deque<Held> last_rows_;        ///< As many as --footer says.
  std::vector<Held> held_;
  std::optional<Held> first_total_;   ///< The first row, if it is named a total.
  std::set<std::string> labels_;      ///< Names that have turned out to be data, folded.
  std::set<std::string> summaries_;   ///< Names that have turned out to be summaries.
  std::vector<Tally> before_group_;   ///< By column: the rows above the latest run of data.
  bool after_summary_ = false;        ///< No data since.
  bool after_statistic_ = false;      ///< And that summary was no total.
  std::vector<Index> below_summary_;  ///< The first few rows of data since.
  Index groups_ = 0;                  ///< Runs of data that followed a summary.
  bool started_ = false;
  Index accepted_ = 0;
  Verdict verdict_;
};

}  // namespace kriga::table

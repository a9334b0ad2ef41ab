// Rows that sum up the data, or remark on it, and are no part of it.
//
// "Total" may also be a label and "SD" a state, so a name alone proves nothing. A named row is
// skipped where its numbers are the sums or means of the rows above. Other suspects wait until it
// shows whether data follow them, and those that stay in doubt are the user's to settle.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cell/readings.hpp"
#include "cell/text.hpp"
#include "table/layout.hpp"
#include "table/records.hpp"

namespace kriga::table {

class FooterFilter {
 public:
  /// Called with each row of data in turn. Returns whether the row is wanted.
  using Accept = std::function<bool(const Record&)>;

  FooterFilter(const Layout& layout, const Options& options, Accept accept);

  void add(const Record& record);

  struct Verdict {
    std::vector<Index> skipped = {};
    std::vector<Index> doubtful = {};  ///< Accepted, though they may be totals.
    Index doubtful_footer = 0;         ///< The rows from those on, if they end the table.
    Witness namesake = {};             ///< The first name of a summary that was taken for a label.
  };
  Verdict finish() &&;

 private:
  struct Suspicion {
    std::string_view name = {};  ///< The cell that may name the row as a summary.
    bool is_total = false;
    bool is_clear = false;  ///< As "Total" and "Mean" are, but not "SD" or "Total nitrogen".
    bool may_be_mean = false;
    bool is_remark = false;   ///< Words where the data have values, and no value.
    bool is_partial = false;  ///< A total of which only some numbers add up.
  };
  /// A row that outlives its batch.
  struct Held {
    Held(const Record& row, const Suspicion& its_suspicion);
    Held(const Held&) = delete;

    std::vector<std::string> texts;
    std::vector<std::string_view> cells;
    std::vector<Number> numbers;
    Record record;
    std::string name;
    Suspicion suspicion;
  };
  struct Tally {
    std::array<double, 2> sum = {};  ///< By `DecimalMark`.
    double count = 0;
    Number last = {};
  };

  void judge(const Record& record);
  Suspicion name_of(const Record& record);
  bool is_remark(const Record& record) const;
  bool is_summary(const Record& record, Suspicion& suspicion) const;
  bool ends_with_sums() const;
  bool accept(const Record& record, const Suspicion& suspicion);
  void release();

  const Layout& layout_;
  const Options& options_;
  Accept accept_;
  std::deque<Held> last_rows_;  ///< As many as --footer says.
  std::deque<Held> held_;
  /// Cells that name no summary. A total that has come just once has its line, and the others 0.
  ByText<Index> labels_;
  std::set<std::string, std::less<>> summaries_;  ///< The names of those that were skipped.
  std::vector<Tally> all_;                        ///< By column.
  std::vector<Tally> before_group_;               ///< Of the rows above the last summary.
  Index rows_ = 0;
  bool has_first_cells_ = true;       ///< Every row so far.
  bool after_summary_ = false;        ///< No data since.
  bool after_total_ = false;          ///< And that summary was one.
  Index groups_ = 0;                  ///< Runs of data that followed a summary.
  std::vector<Index> below_summary_;  ///< The first few wanted rows of the first such run.
  Index last_line_ = 0;               ///< Of the last row, if it was wanted.
  Verdict verdict_;
};

}  // namespace kriga::table

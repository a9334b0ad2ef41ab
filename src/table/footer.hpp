// Rows that sum up the data, or remark on it, and are no part of it.
//
// "Total" may also be a label and "SD" a state, so a suspect row is held back until the next rows
// show what it is: within the table only a total that adds up is skipped, and at its end all are.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "table/layout.hpp"
#include "table/records.hpp"
#include "table/survey.hpp"

namespace kriga::table {

class FooterFilter {
 public:
  using Accept = std::function<void(const Record&)>;

  /// `accept` is called with each row of data in turn, and adds it to `surveys`.
  FooterFilter(const Layout& layout, const Options& options, const std::vector<Survey>& surveys,
               Accept accept);

  void add(const Record& record);

  struct Skipped {
    std::vector<Index> subtotals = {};
    std::vector<Index> below = {};
    std::vector<Index> doubtful = {};  ///< The last lines: accepted, though they may be totals.
  };
  Skipped finish() &&;

 private:
  enum class Kind {
    data,
    remark,    ///< Words alone.
    summary,   ///< Named so, or for lack of a name given away by its sums.
    subtotal,  ///< Named a total, with a sum to prove it.
    hint,      ///< Named with a word that is as often a label.
    doubtful,
  };
  struct Held {
    Kind kind;
    Index line;
    std::vector<std::string> cells;

    Record view() const { return {line, false, {cells.begin(), cells.end()}}; }
  };

  Kind kind_of(const Record& record) const;
  Kind kind_by_sums(const Record& record, bool hinted) const;
  bool is_remark(const Record& record) const;
  bool closes_a_group(const Record& record) const;
  void release_first();

  const Layout& layout_;
  const Options& options_;
  const std::vector<Survey>& surveys_;
  Accept accept_;
  std::deque<Held> held_;
  std::set<std::string> labels_;  ///< Suspect words that have turned out to be data, folded.
  std::vector<std::array<double, 2>> closed_sums_;  ///< The surveys' sums at the last subtotal.
  Index accepted_ = 0;
  Skipped skipped_;
};

}  // namespace kriga::table

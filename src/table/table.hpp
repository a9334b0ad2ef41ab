#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kriga/data.hpp"
#include "kriga/observation.hpp"
#include "table/footer.hpp"

namespace kriga::table {

/// A table in a user's file.
///
/// Opening it reads the file once, to learn from all of a column's cells how each is to be read.
/// It keeps their likeliest values, and reads the file again only for labels or where those prove
/// wrong. A fault in a column is an error only when that column is asked for.
class Table {
 public:
  using Visitor = std::function<void(const Record&)>;

  /// The path "-" is standard input.
  Table(const std::string& path, Options options);

  const std::string& name() const { return source_.name(); }
  const Options& options() const { return options_; }
  Index rows() const { return rows_; }
  std::size_t width() const { return names_.size(); }
  /// One that the file leaves unnamed is column1, column2, … by its position.
  const std::string& column_name(std::size_t column) const { return names_[column]; }
  /// Whether the file has a header that leaves this column out, as it does a row index.
  bool is_unnamed(std::size_t column) const;
  Place place(std::size_t column) const;
  Index filled(std::size_t column) const { return surveys_[column].filled(); }
  const Survey& cells(std::size_t column) const { return surveys_[column]; }
  ColumnKind kind(std::size_t column) const;
  bool is_declared_labels(std::size_t column) const;
  /// From a row of units; empty if it has none.
  std::string unit(std::size_t column) const;
  TimeSpelling spelling(std::size_t column) const { return surveys_[column].times().spelling(); }
  bool has_whole_days(std::size_t column) const {
    return surveys_[column].times().has_whole_days();
  }
  /// For a column of dates, the one that holds its times of day. The two are read as one.
  std::optional<std::size_t> clock_of(std::size_t column) const;
  /// Whether some column shows that decimals are marked with a comma.
  bool has_decimal_comma() const;

  /// The column of this name, or else the one that differs only in case or spacing.
  std::optional<std::size_t> find(std::string_view wanted) const;
  /// As `find`, but a missing column is a `DataError` that lists the others.
  std::size_t require(std::string_view wanted) const;

  struct Request {
    Column column;   ///< Found by its name and read as its kind. It gains the labels that it lacks.
    double* values;  ///< Room for `rows()` of them; NaN stands for a missing cell.
    bool optional = false;  ///< Then what cannot be read is infinite, and no error.
    /// For a target of numbers, which may be limits. It is for the caller to check its cells.
    std::optional<Response> measured = {};
  };
  /// Returns the line of each row.
  std::vector<Index> read(std::span<Request> requests);

  /// Visits each row, with `width()` cells as they were typed.
  void for_each_row(const Visitor& visit);

 private:
  void survey();
  void note_skipped(const std::vector<Index>& lines, std::string_view why) const;
  bool survey_row(const Record& record);
  bool is_no_row(const Record& record) const;
  bool is_selected(const Record& record) const;
  void check_width(const Record& record) const;
  void check_quotes(const Record& record) const;
  void check_near_misses(const Record& record) const;
  std::optional<DecimalMark> usual_mark(std::size_t column) const;
  /// Empty for a column whose values were kept.
  using Reader = std::function<double(const Record&)>;
  Reader reader_of(Request& request, std::size_t position) const;
  Reader checked_reader_of(Request& request, std::size_t position) const;
  void check_unit(const std::string& name, std::size_t position) const;
  void check_footer() const;

  Options options_;
  Source source_;
  Layout layout_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  ///< The names, folded.
  struct Condition {
    std::size_t column;
    std::string value;
    bool as_text;
  };
  std::vector<Condition> conditions_;
  std::vector<Survey> surveys_;
  /// Until the first `read`. A column stops keeping values once it shows words, or memory is short.
  std::vector<Index> lines_;
  std::vector<std::deque<double>> values_;
  std::array<bool, 2> proven_marks_ = {};  ///< By `DecimalMark`: some column has it for certain.
  Index rows_ = 0;
  bool has_data_ = false;  ///< Selected or not.
  FooterFilter::Verdict footer_;
};

}  // namespace kriga::table

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cell/survey.hpp"
#include "kriga/data.hpp"
#include "kriga/observation.hpp"
#include "table/footer.hpp"
#include "table/kept_values.hpp"
#include "table/split_date.hpp"
#include "table/where.hpp"

namespace kriga::table {

/// A table in a user's file.
///
/// Opening it reads the file once, to learn from all of a column's cells how each is to be read.
/// It keeps their likeliest values, and reads the file again only where those prove wrong. A fault
/// in a column is an error only when that column is asked for.
class Table {
 public:
  using Visitor = std::function<void(const Record&)>;

  /// The path "-" is standard input.
  Table(const std::string& path, Options options);

  const std::string& name() const { return source_.name(); }
  const Options& options() const { return options_; }
  Index rows() const { return rows_; }
  std::size_t width() const { return columns_.size(); }
  /// One that the file leaves unnamed is column1, column2, … by its position.
  const std::string& column_name(std::size_t column) const { return columns_[column].name; }
  /// Whether the file has a header that leaves this column out, as it does a row index.
  bool is_unnamed(std::size_t column) const;
  Place place(std::size_t column) const;
  const Survey& cells(std::size_t column) const { return columns_[column].survey; }
  Index filled(std::size_t column) const { return cells(column).filled(); }
  ColumnKind kind(std::size_t column) const;
  /// As `read` took it. Otherwise codes such as 007, and a workbook's text, count as labels.
  ColumnKind kind_as_read(std::size_t column) const;
  /// Whether neither `read` nor a workbook has said what its cells are.
  bool is_guessed(std::size_t column) const;
  bool is_declared_labels(std::size_t column) const;
  /// Whether --where leaves it with just one value.
  bool is_fixed(std::size_t column) const;
  /// From its cells, or a row of units; empty if it has none.
  std::string unit(std::size_t column) const;
  TimeSpelling spelling(std::size_t column) const { return cells(column).times().spelling(); }
  /// Whether its times could take a time of day from another column.
  bool has_whole_days(std::size_t column) const;
  /// For a column of dates, the one that holds its times of day. The two are read as one.
  std::optional<std::size_t> clock_of(std::size_t column) const;
  /// Where there is one, the table has a last column that the file lacks, with the whole time.
  const std::optional<SplitDate>& split_date() const { return split_date_; }
  bool is_joined(std::size_t column) const { return split_date_ && column + 1 == width(); }
  /// Whether some column shows that decimals are marked with a comma.
  bool has_decimal_comma() const;

  /// The column of this name, or else the one that differs only in case or spacing.
  std::optional<std::size_t> find(std::string_view wanted) const;
  /// As `find`, but a missing column is a `DataError` that lists the others.
  std::size_t require(std::string_view wanted) const;

  /// Of numbers or of times. Throws a `DataError` unless the cells can be read in just one way.
  Survey::Reading reading(std::size_t column, ColumnKind kind, const Note& note) const;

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
  // In table.cpp: the passes over the file.
  void add_column(const std::string& typed);
  void survey();
  bool survey_row(const Record& record);
  void select_by_order();
  void note_skipped(const std::vector<Index>& lines, std::string_view why) const;
  bool is_no_row(const Record& record) const;
  bool is_selected(const Record& record);
  const Record& completed(const Record& record);
  void check_width(const Record& record) const;
  void check_quotes(const Record& record) const;

  // In joining.cpp: times that lie in several columns.
  bool is_among(const std::vector<std::string>& names, std::size_t column) const;
  bool is_date_wanted() const;
  bool has_weekdays() const;
  void find_split_date();
  void settle_split_date();

  // In columns.cpp: from cells to numbers.
  bool has_sheet_point(std::size_t column) const {
    return column < source_.sheet().size() && source_.sheet()[column].has_point;
  }
  std::optional<DecimalMark> usual_mark(std::size_t column) const;
  /// Empty for a column whose values were kept.
  using Reader = std::function<double(const Record&)>;
  Reader reader_of(Request& request, std::size_t position) const;
  Reader time_reader_of(const std::string& name, std::size_t position) const;
  Reader checked_reader_of(Request& request, std::size_t position) const;
  void copy_kept(Request& request, std::size_t position) const;
  void check_unit(const Column& column, std::size_t position) const;

  struct Surveyed {
    std::string name;
    std::string key;  ///< The name, folded.
    Survey survey = {};
    /// What the survey made of each cell. They are kept until the first `read`, unless they are of
    /// no use or memory is short.
    std::optional<KeptValues> values = KeptValues();
    std::optional<ColumnKind> read_as = {};
  };

  Options options_;
  Source source_;
  Layout layout_;
  std::vector<Surveyed> columns_;
  std::optional<SplitDate> split_date_;
  std::vector<Match> matches_;
  std::vector<Index> rejected_;            ///< The lines that a comparison rules out.
  std::vector<Index> lines_;               ///< Until the first `read`.
  std::array<bool, 2> proven_marks_ = {};  ///< By `DecimalMark`: some column has it for certain.
  Index rows_ = 0;
  bool has_data_ = false;  ///< Selected or not.
  FooterFilter::Verdict footer_;
  /// What `completed` last gave.
  struct {
    Record record;
    std::vector<std::string_view> cells;
    std::string date;
  } completion_;
};

}  // namespace kriga::table

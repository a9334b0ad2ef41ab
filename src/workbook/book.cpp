#include "workbook/book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "kriga/error.hpp"

namespace kriga::workbook {
namespace {

constexpr std::size_t most_row_bytes = std::size_t{4} << 20;
constexpr std::size_t no_index = std::numeric_limits<std::size_t>::max();

template <typename Number>
std::optional<Number> parsed(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

std::size_t index_in(std::string_view text) { return parsed<std::size_t>(text).value_or(no_index); }

}  // namespace

/// Text comes in runs of one font each, and then perhaps in runs that only say how it sounds.
class RunJoiner {
 public:
  void open(const Tag& tag) { is_phonetic_ = is_phonetic_ || tag.name == "rPh"; }
  void close(std::string_view name, std::string_view run, std::string& text) {
    if (name == "t" && !is_phonetic_) text += unescaped(run);
    is_phonetic_ = is_phonetic_ && name != "rPh";
  }

 private:
  bool is_phonetic_ = false;
};

class Book::SheetReader {
 public:
  SheetReader(const Book& book, const RowVisitor& visit) : book_(book), visit_(visit) {}

  /// A row or a cell that does not state its place follows the last.
  void open(const Tag& tag) {
    runs_.open(tag);
    if (tag.name == "c") {
      const std::string_view name = tag["r"];
      cell_ = {advance(columns_, name.empty() ? no_index : column_of(name), most_sheet_columns)};
      type_ = tag["t"];
      const std::size_t style = tag["s"].empty() ? 0 : index_in(tag["s"]);
      look_ = style < book_.looks_.size() ? book_.looks_[style] : Look::number;
      is_formula_ = false;
    } else if (tag.name == "row") {
      advance(rows_, tag["r"].empty() ? no_index : index_in(tag["r"]) - 1, most_sheet_rows);
      columns_ = 0;
      cells_.clear();
    }
  }

  void close(std::string_view name, std::string_view text) {
    runs_.close(name, text, cell_.text);
    if (name == "v" && !text.empty()) {
      cell_.text = value_text(text);
    } else if (name == "f") {
      is_formula_ = true;
    } else if (name == "c") {
      end_cell();
    } else if (name == "row" && !cells_.empty()) {
      visit_(rows_, cells_);
      cells_.clear();
    }
  }

  std::size_t rows() const { return rows_; }
  Formulas formulas() const { return {first_unsaved_, zeros_ > 0 && zeros_ == formulas_}; }

 private:
  std::size_t advance(std::size_t& count, std::size_t stated, std::size_t most) const {
    const std::size_t position = stated == no_index ? count : stated;
    if (position < count || position >= most)
      book_.package_.damaged("its cells are out of order, or off the sheet");
    count = position + 1;
    return position;
  }

  std::string value_text(std::string_view value) const {
    if (type_ == "s") {
      const std::vector<std::size_t>& starts = book_.string_starts_;
      const std::size_t k = index_in(value);
      if (k >= starts.size() - 1) book_.package_.damaged("a cell's text is missing");
      return book_.strings_.substr(starts[k], starts[k + 1] - starts[k]);
    }
    if (type_ == "b") return value == "0" || value == "false" ? "FALSE" : "TRUE";
    const auto number = type_.empty() || type_ == "n" ? parsed<double>(value) : std::nullopt;
    return number ? number_text(*number, look_, book_.counts_from_1904_) : unescaped(value);
  }

  void end_cell() {
    cell_.is_text = type_ == "s" || type_ == "str" || type_ == "inlineStr";
    if (is_formula_) {
      ++formulas_;
      if (cell_.text == "0") ++zeros_;
      if (cell_.text.empty() && !cell_.is_text && first_unsaved_.empty())
        first_unsaved_ = cell_name(cell_.column, rows_);
    }
    // Any number of cells may share one long text.
    text_bytes_ += cell_.text.size();
    row_bytes_ = (cells_.empty() ? 0 : row_bytes_) + cell_.text.size();
    if (text_bytes_ > most_unpacked_bytes) refuse_bytes(book_.package_.name());
    if (row_bytes_ > most_row_bytes) {
      throw LimitError(fmt::format("{}, line {}: longer than the limit of {} MiB",
                                   book_.package_.name(), rows_, most_row_bytes >> 20));
    }
    if (!cell_.text.empty()) cells_.push_back(std::exchange(cell_, {}));
  }

  const Book& book_;
  const RowVisitor& visit_;
  std::size_t rows_ = 0;     ///< Up to and with this one.
  std::size_t columns_ = 0;  ///< The same, in this row.
  std::vector<Cell> cells_;
  Cell cell_;
  std::string type_;
  Look look_ = Look::number;
  bool is_formula_ = false;
  RunJoiner runs_;
  std::size_t text_bytes_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t formulas_ = 0;
  std::size_t zeros_ = 0;
  std::string first_unsaved_;
};

Book::Book(std::FILE* file, std::string name) : package_(file, std::move(name)) {
  const std::vector<Relationship> roots = package_.relationships("");
  const auto index = std::ranges::find(roots, "officeDocument", &Relationship::type);
  std::vector<Relationship> links;
  if (index != roots.end() && index->part.ends_with(".xml")) {
    links = package_.relationships(index->part);
    read_index(index->part, links);
  }
  if (sheets_.empty()) {
    throw FileError(package_.name() +
                    " is a zip archive, but no .xlsx workbook. Unpack it, or save it as .xlsx");
  }
  const auto styles = std::ranges::find(links, "styles", &Relationship::type);
  if (styles != links.end()) read_styles(styles->part);
  const auto strings = std::ranges::find(links, "sharedStrings", &Relationship::type);
  if (strings != links.end()) read_strings(strings->part);
}

void Book::read_index(const std::string& part, const std::vector<Relationship>& links) {
  std::map<std::string_view, std::string> parts;
  for (const Relationship& link : links) {
    if (link.type == "worksheet") parts[link.id] = link.part;
  }
  const auto open = [&](const Tag& tag) {
    if (tag.name == "workbookPr" && (tag["date1904"] == "1" || tag["date1904"] == "true"))
      counts_from_1904_ = true;
    if (tag.name != "sheet") return;
    if (auto found = parts.extract(tag["id"])) {
      sheets_.push_back(
          {unescaped(tag["name"]), std::move(found.mapped()), tag["state"].ends_with("idden")});
    }
  };
  package_.parse(part, {open});
}

void Book::read_styles(const std::string& part) {
  std::map<std::size_t, Look> custom;
  std::string list;  // Named styles and conditional ones have the same tags, in lists of their own.
  const auto open = [&](const Tag& tag) {
    if (tag.name == "numFmts" || tag.name == "cellXfs") list = tag.name;
    const std::size_t format = index_in(tag["numFmtId"]);
    if (list == "numFmts" && tag.name == "numFmt") custom[format] = look_of_code(tag["formatCode"]);
    if (list == "cellXfs" && tag.name == "xf")
      looks_.push_back(custom.contains(format) ? custom[format] : look_of_builtin(format));
  };
  const auto close = [&](std::string_view name, std::string_view) {
    if (name == list) list.clear();
  };
  package_.parse(part, {open, close});
}

void Book::read_strings(const std::string& part) {
  RunJoiner runs;
  const auto close = [&](std::string_view name, std::string_view text) {
    runs.close(name, text, strings_);
    if (name == "si") string_starts_.push_back(strings_.size());
  };
  package_.parse(part, {[&](const Tag& tag) { runs.open(tag); }, close});
}

Formulas Book::read(const Sheet& sheet, const RowVisitor& visit, std::size_t last_row) {
  SheetReader reader(*this, visit);
  package_.parse(sheet.part,
                 {[&](const Tag& tag) { reader.open(tag); },
                  [&](std::string_view name, std::string_view text) { reader.close(name, text); },
                  [&] { return reader.rows() > last_row; }});
  return reader.formulas();
}

}  // namespace kriga::workbook

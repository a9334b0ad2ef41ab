#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "kriga/error.hpp"
#include "roles/observations.hpp"

namespace kriga::table {

using testing::HasSubstr;

class TableReading : public testing::Test {
 protected:
  ~TableReading() override { std::filesystem::remove(path_); }

  Table open(std::string_view bytes) {
    std::ofstream(path_, std::ios::binary) << bytes;
    options.note = [this](const std::string& note) { notes += note + "\n"; };
    return {path_, options};
  }

  /// What a fit of y would be given, as "x=1 y=2; x=3 y=4", or else the error.
  std::string read(std::string_view bytes, const std::string& target = "y") try {
    options.expected = {target};
    Table table = open(bytes);
    const Observations data = read_training(table, {.targets = {target}});
    std::string text;
    for (Index i = 0; i < data.x.rows(); ++i) {
      for (Index j = 0; j < data.x.values.cols(); ++j) {
        const Column& column = data.x.columns[j];
        const double value = data.x.values(i, j);
        text += column.name + "=";
        text += column.kind == ColumnKind::label ? "<" + column.labels.at(value) + "> "
                : column.kind == ColumnKind::time && !std::isnan(value) ? format_time(value) + " "
                                                                        : fmt::format("{} ", value);
      }
      const auto is_set = [&](const Matrix& flags) { return flags.size() > 0 && flags(i, 0) == 1; };
      text += is_set(data.facts.at_most) ? "y≤" : is_set(data.facts.at_least) ? "y≥" : "y=";
      text += fmt::format("{}{}", data.y.values(i, 0), i + 1 < data.x.rows() ? "; " : "");
    }
    for (const std::string& name : data.y.classes.front()) text += " <" + name + ">";
    return text;
  } catch (const Error& error) {
    return error.what();
  }

  Options options;
  std::string notes;

 private:
  std::string path_ = fmt::format("{}kriga-table-{}.csv", testing::TempDir(), getpid());
};

}  // namespace kriga::table

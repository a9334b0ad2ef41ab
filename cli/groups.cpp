#include "groups.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "cell/text.hpp"
#include "data/inputs.hpp"
#include "data/time.hpp"
#include "kriga/error.hpp"

namespace kriga::cli {
namespace {

/// Each row's label, and the name of the column that they are written in.
struct GroupKey {
  std::string name;
  std::vector<std::string> labels;
  std::optional<std::size_t> column = {};  ///< Of the points; none for a part of the calendar.
};

GroupKey calendar_key(const std::string& span, const Inputs& column) {
  const bool is_time = column.columns.front().kind == ColumnKind::time;
  if (!is_time && (span != "year" || column.columns.front().kind != ColumnKind::number)) {
    throw UsageError(fmt::format("{} holds no dates, and so has no {}",
                                 table::shown(column.columns.front().name), span));
  }
  GroupKey key{span, {}};
  for (const double value : column.values.col(0)) {
    std::string& label = key.labels.emplace_back();
    if (std::isnan(value)) continue;
    if (!is_time) {
      label = fmt::format("{}", std::floor(value));
      continue;
    }
    const CalendarTime time = calendar_time(value);
    label = fmt::format("{:04}", time.year);
    if (span != "year") label += fmt::format("-{:02}", time.month);
    if (span == "day") label += fmt::format("-{:02}", time.day);
  }
  return key;
}

GroupKey group_key(Points& points, const std::string& name, std::vector<std::string> others) {
  if (const auto column = points.find(name))
    return {points.names()[*column], points.cells(*column), column};
  for (const std::string span : {"year", "month", "day"}) {
    if (!name.starts_with(span + "(") || !name.ends_with(')')) continue;
    const auto column = points.find(name.substr(span.size() + 1, name.size() - span.size() - 2));
    if (column) return calendar_key(span, points.values(*column));
  }
  std::ranges::copy(points.names(), std::back_inserter(others));
  throw UsageError(
      fmt::format("there is no {} to group by; there are {}, and year(COL), month(COL) or day(COL) "
                  "of a date",
                  table::shown(name), table::shown(others)));
}

}  // namespace

void write_groups(Invocation& invocation, const std::string& path, Points& points,
                  const std::vector<std::string>& names, const std::vector<std::string>& others,
                  const ComputeGroups& compute) {
  std::vector<GroupKey> keys;
  std::vector<std::string> header;
  for (const std::string& name : names) {
    keys.push_back(group_key(points, name, others));
    if (std::ranges::count(header, keys.back().name) > 0)
      throw UsageError(table::shown(keys.back().name) + " is given twice to group by");
    header.push_back(keys.back().name);
  }
  struct Group {
    Index first = 0;
    Index rows = 0;
    bool incomplete = false;
  };
  std::vector<Group> groups;
  std::map<std::vector<std::string_view>, Index> positions;
  std::vector<std::string_view> labels(keys.size());
  std::vector<Index> by;
  for (Index row = 0; row < points.rows(); ++row) {
    for (std::size_t j = 0; j < keys.size(); ++j) labels[j] = keys[j].labels[row];
    by.push_back(positions.try_emplace(labels, std::ssize(groups)).first->second);
    if (by.back() == std::ssize(groups)) groups.push_back({row});
    Group& group = groups[by.back()];
    ++group.rows;
    group.incomplete = group.incomplete || points.is_incomplete(row);
  }
  const std::vector<ResultColumn> results =
      points.results(0, points.rows(),
                     [&](const Inputs& x, const RowFacts& facts) { return compute(x, facts, by); });
  std::vector<std::string> added = {"points"};
  for (const ResultColumn& result : results) added.push_back(result.name);
  invocation.write_table(path, joined_header(header, added), [&](table::Writer& writer) {
    for (Index g = 0; g < std::ssize(groups); ++g) {
      for (const GroupKey& key : keys) {
        const std::string& label = key.labels[groups[g].first];
        key.column ? points.write_cell(writer, *key.column, label) : writer.value(label);
      }
      writer.number(static_cast<double>(groups[g].rows));
      for (const ResultColumn& result : results)
        groups[g].incomplete ? writer.blank() : result.write(writer, g);
    }
  });
}

}  // namespace kriga::cli

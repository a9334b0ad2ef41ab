#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "cell/cell.hpp"
#include "cell/text.hpp"
#include "data/ahead.hpp"
#include "kriga/error.hpp"
#include "table/where.hpp"

namespace kriga::cli {
namespace {

template <typename Value>
Option::Setter choice_into(std::optional<Value>& chosen,
                           std::vector<std::pair<std::string, Value>> choices) {
  return [&chosen, choices = std::move(choices)](const std::string& text) {
    std::vector<std::string> names;
    for (const auto& [name, value] : choices) {
      if (name == text) chosen = value;
      names.push_back(name);
    }
    if (!chosen) {
      throw UsageError(fmt::format("{} is none of {}", table::shown(text), table::shown(names)));
    }
  };
}

}  // namespace

double number_from(const std::string& text) { return table::given_value(text, {}, {}); }

std::int64_t count_from(const std::string& text, std::int64_t least, std::int64_t most) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < least || count > most) {
    throw UsageError(
        fmt::format("{} is not a whole number from {} to {}", table::shown(text), least, most));
  }
  return count;
}

Option::Setter into(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}

Option::Setter into(std::string& text) {
  return [&text](const std::string& typed) {
    if (typed.empty()) throw UsageError("its value is empty");
    text = typed;
  };
}

Option::Setter into(std::optional<double>& number) {
  return [&number](const std::string& text) { number = number_from(text); };
}

Option::Setter into(std::vector<std::string>& texts) {
  return [&texts](const std::string& text) { texts.push_back(text); };
}

Option::Setter into(std::vector<double>& numbers) {
  return [&numbers](const std::string& list) {
    std::vector<std::string> texts;
    names_into(texts)(list);
    std::ranges::transform(texts, std::back_inserter(numbers), number_from);
  };
}

Option::Setter file_into(std::string& path) {
  return [set = into(path)](const std::string& text) {
    if (text == "-") throw UsageError("only tables go to standard output; name a file");
    set(text);
  };
}

Option::Setter names_into(std::vector<std::string>& names) {
  return [&names](const std::string& list) {
    const auto items = table::split_list(list);
    if (!items) throw UsageError("a quote is not closed");
    if (std::ranges::count(*items, "") > 0) throw UsageError("a column's name is empty");
    names.insert(names.end(), items->begin(), items->end());
  };
}

Option model_argument(std::string& path) {
  return {"MODEL", "", "A file that `kriga fit -o` wrote", into(path), Option::Use::required};
}

Option level_option(double& level, const std::string& of) {
  return {"--level", "P", "Of the " + of + " (0.95)", [&level](const std::string& text) {
            level = number_from(text);
            if (level <= 0 || level >= 1) throw UsageError("it lies between 0 and 1, as 0.95 does");
          }};
}

Option seed_option(std::uint64_t& seed) {
  return {"--seed", "S", "The same seed gives the same result (0)",
          count_into(seed, 0, std::numeric_limits<std::int64_t>::max())};
}

Option output_option(std::string& path) {
  return {"-o,--output", "FILE", "Write the table here, as CSV or .xlsx, not to standard output",
          into(path)};
}

Option report_option(std::string& path) {
  return {"--report", "PAGE.html", "Write a self-contained page with plots", file_into(path)};
}

Option grid_option(std::vector<std::string>& axes) {
  return {"--grid", "COL=FROM:TO:N",
          "N even points, one axis an input. For times N may be a\nstep (15min, 6h, 1d, 1w, 1mo, "
          "1y); COL=A,B lists values",
          into(axes), Option::Use::several};
}

Option ahead_option(Index& steps) {
  return {"--ahead", "N", "Continue the series for N of its own steps",
          count_into(steps, 1, most_steps_ahead)};
}

std::vector<Option> with_fact_options(std::vector<Option> options, FactColumns& columns) {
  options.insert(
      options.end(),
      {
          {"--trials", "COL", "The trials of which y is the number of successes",
           into(columns.trials)},
          {"--exposure", "COL", "The time or effort to which a count is in proportion",
           into(columns.exposure)},
          {"--weight", "COL", "A row of weight 2 counts as that row twice",
           into(columns.sample_weight)},
          {"--at-most", "COL", "Flags rows whose true value is at most y; <0.5 needs none",
           into(columns.at_most)},
          {"--at-least", "COL", "Flags rows whose true value is at least y; >100 needs none",
           into(columns.at_least)},
      });
  return options;
}

std::vector<Option> with_size_options(std::vector<Option> options, FactColumns& sizes) {
  options.insert(options.end(),
                 {
                     {"--trials", "COL|N", "Of a binomial (the column of the fit, or else 1)",
                      into(sizes.trials)},
                     {"--exposure", "COL|V", "Of a count (the column of the fit, or else 1)",
                      into(sizes.exposure)},
                 });
  return options;
}

std::vector<Option> table_options(table::Options& options) {
  using table::DecimalMark;
  const auto add_condition = [&options](const std::string& text) {
    options.where.push_back(table::parse_condition(text));
  };
  const auto add_missing = [&options](const std::string& text) {
    // -999,-9999 is a list, and -999,9 a number.
    const bool is_list = text.find(',') != std::string::npos && !table::is_value(text);
    (is_list ? names_into(options.missing) : into(options.missing))(text);
  };
  return {
      {"--sheet", "NAME", "A workbook's sheet, by its name or number (the first with the columns)",
       into(options.sheet)},
      {"--where", "COL=A,B",
       "Use only the rows that have one of these values; or\nwith !=, <, <=, > or >=, as in "
       "'date>=2024-01'",
       add_condition, Option::Use::repeated},
      {"--missing", "CELL", "A cell, such as -999, that means no value", add_missing,
       Option::Use::repeated},
      {"--real", "V,...", "Values that were measured, though they look like such codes",
       into(options.real), Option::Use::repeated},
      {"--labels", "COL,...", "Read these columns as categories", names_into(options.labels),
       Option::Use::repeated},
      {"--dates", "dmy|mdy|ymd", "The order in dates such as 03/04/2024",
       choice_into(options.dates, {{"dmy", DateOrder::day_first},
                                   {"mdy", DateOrder::month_first},
                                   {"ymd", DateOrder::year_first}})},
      {"--decimal", "point|comma", "The decimal mark in numbers such as 1,234",
       choice_into(options.decimal,
                   {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}})},
      {"--separator", "NAME", "comma, semicolon, tab, bar or blank",
       choice_into(options.separator, {{"comma", ','},
                                       {"semicolon", ';'},
                                       {"tab", '\t'},
                                       {"bar", '|'},
                                       {"blank", ' '},
                                       {",", ','},
                                       {";", ';'}})},
      {"--skip", "N", "Ignore the first N lines", count_into(options.skip, 0)},
      {"--footer", "N", "Ignore just the last N rows (totals and remarks)",
       count_into(options.footer, 0, 10'000)},
      {"--encoding", "NAME", "Such as windows-1252 or utf-16 (UTF-8)", into(options.encoding)},
  };
}

std::vector<Option> general_options(Invocation& invocation) {
  constexpr int most_threads = 4096;
  return {
      {"--json", "", "Print JSON", into(invocation.json)},
      {"--threads", "N", "Every count gives the same result (all cores)",
       count_into(invocation.threads, 0, most_threads)},
      {"--device", "NAME", "auto, cpu or cuda (auto: a GPU for large exact fits)",
       [&invocation](const std::string& name) { invocation.device = parse_device(name); }},
  };
}

}  // namespace kriga::cli

#include <fmt/format.h>

#include "arguments.hpp"
#include "factors.hpp"
#include "kriga/error.hpp"
#include "kriga/sensitivity.hpp"
#include "roles/grid.hpp"

namespace kriga::cli {

class Sobol final : public Subcommand {
 public:
  Help help() const override {
    return {"sobol", "Say how much of the variance each input accounts for", R"(
  kriga sobol borehole.kriga
  kriga sobol yield.kriga --range temp=40:60 rate=0.001:1:log solvent=water,thf pressure=2

Each input gets a row. first is the share of the function's variance that it makes by itself, and
total adds all its interactions. Each has an interval, which holds the model's own doubt.)",
            false};
  }

  std::vector<Option> options() override {
    return {
        model_argument(model_),
        {"--range,--bounds", "COL=FROM:TO",
         "How an input varies, and then perhaps :log, :int or :STEP;\nCOL=A,B lists values, and "
         "COL=A holds it (as in the rows)",
         into(ranges_), Option::Use::several},
        level_option(options_.level, "intervals"),
        seed_option(options_.seed),
        output_option(output_),
    };
  }

  void run(Invocation& invocation) override {
    check_outputs({{output_, invocation.table_content()}}, {model_});
    const Posterior model = invocation.load_model(model_);
    for (const std::string& text : ranges_)
      options_.bounds.push_back(read_bound(text, model.columns(), invocation.reading));
    const std::vector<std::string> targets = model.target_names();
    std::vector<Sensitivity> all;
    for (const std::string& target : targets) {
      all.push_back(model.target(target).sobol(options_));
      std::vector<std::string> notes = all.back().warnings;
      if (const double percent = 100 * all.back().noise; percent >= 1) {
        notes.push_back(fmt::format(
            "the indices leave out the noise, which is {:.0f}% of the variance; if the rows are "
            "exact, as a simulator's are, fit with --noise 0",
            percent));
      }
      for (const std::string& text : notes)
        invocation.note(targets.size() > 1 ? fmt::format("for '{}', {}", target, text) : text);
    }
    std::vector<std::string> header{"input"};
    if (targets.size() > 1) header.insert(header.begin(), "target");
    for (const auto& [name, values] : indices) header.emplace_back(name);
    invocation.write_table(output_, header, [&](table::Writer& writer) {
      for (std::size_t j = 0; j < all.size(); ++j) {
        for (Index k = 0; k < all[j].first.size(); ++k) {
          if (targets.size() > 1) writer.text(targets[j]);
          writer.text(all[j].inputs[k]);
          for (const auto& [name, values] : indices) writer.number((all[j].*values)[k]);
        }
      }
    });
  }

 private:
  /// Dates are read as on a grid.
  static Factor read_bound(const std::string& text, const std::vector<Column>& columns,
                           const table::Options& reading) {
    const auto column = std::ranges::find(columns, text.substr(0, text.find('=')), &Column::name);
    if (column == columns.end() || column->kind != ColumnKind::time) return parse_factor(text);
    const bool is_range =
        text.find(':') != std::string::npos && text.find(',') == std::string::npos;
    const Vector days =
        table::Grid({is_range ? text + ":2" : text}, columns, reading).points().values;
    if (is_range) return {column->name, days[0], days[1]};
    return {.name = column->name, .values = {days.begin(), days.end()}};
  }

  static constexpr std::array<std::pair<const char*, Vector Sensitivity::*>, 6> indices = {
      {{"first", &Sensitivity::first},
       {"first_lower", &Sensitivity::first_lower},
       {"first_upper", &Sensitivity::first_upper},
       {"total", &Sensitivity::total},
       {"total_lower", &Sensitivity::total_lower},
       {"total_upper", &Sensitivity::total_upper}}};

  std::string model_;
  std::vector<std::string> ranges_;
  SobolOptions options_;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Sobol>() {
  return std::make_unique<Sobol>();
}

}  // namespace kriga::cli

#include <fmt/format.h>

#include "arguments.hpp"
#include "groups.hpp"
#include "kriga/error.hpp"
#include "map.hpp"
#include "points.hpp"

namespace kriga::cli {

class Predict final : public Subcommand {
 public:
  Help help() const override {
    return {"predict", "Predict at the rows of a table, on a grid or a map, or ahead", R"(
  kriga predict concrete.kriga new.csv -o predicted.csv
  kriga predict co2.kriga --ahead 24
  kriga predict co2.kriga --grid month=2002-01:2010-12:1mo --components
  kriga predict zinc.kriga --grid east=0:3000:100 north=0:4000:120 --above 500
  kriga predict zinc.kriga --cell 40 --mask area.geojson --crs EPSG:28992 -o zinc.tif
  kriga predict zinc.kriga covariates.csv --cell 40 -o zinc.tif
  kriga predict zinc.kriga --cell 10 --mask parcels.geojson --average-by name --above 200,500
  kriga predict co2.kriga --ahead 24 --average-by 'year(month)'

Each row is repeated, with mean, median, sd_f (of the function), sd_y (of a new observation),
lower and upper (the interval for a new observation) and outside (1 where the data say little).
Classes add label (the likeliest) and p_LABEL for each. An average or a total has the same
columns, where an observation is that of new observations at all its points.)"};
  }

  std::vector<Option> options() override {
    const auto to_quantiles = [this](const std::string& list) {
      add_distinct(list, quantiles_);
      if (std::ranges::any_of(quantiles_, [](double q) { return q <= 0 || q >= 1; }))
        throw UsageError("each lies between 0 and 1, as in 0.1,0.9");
    };
    const auto to_groups = [this](Sum sum, bool named) {
      return [this, sum, named](const std::string& list) {
        if (sum_ != nullptr && sum_ != sum) throw UsageError("give averages or totals, not both");
        sum_ = sum;
        if (named) names_into(by_)(list);
      };
    };
    std::vector<Option> own = {
        model_argument(model_),
        {"NEW", "", "A table with the model's inputs; - is standard input", into(table_)},
        grid_option(grid_),
        ahead_option(ahead_),
        level_option(options_.level, "interval"),
        {"--interval", "observation|function", "What lower and upper are of (observation)",
         [this](const std::string& name) { options_.interval = parse_interval(name); }},
        {"--quantiles", "P,...", "Add these quantiles of a new observation", to_quantiles,
         Option::Use::repeated},
        {"--above", "V,...", "Add the probability that a new observation exceeds each V",
         [this](const std::string& list) { add_distinct(list, above_); }, Option::Use::repeated},
        {"--mean-only", "", "Only mean: on y's own scale, far quicker from many rows",
         into(options_.mean_only)},
        {"--components", "", "Add each additive term's mean and sd", into(components_)},
        {"--gradient", "", "Add the slope along each input, and its sd", into(gradient_)},
        {"--sd-gradient", "", "Add the slope of sd_f along each input", into(sd_gradient_)},
        {"--average-by", "COL,...",
         "One average a group: by a column, a property of the\nmask, year(COL), month(COL) or "
         "day(COL)",
         to_groups(&Posterior::average, true), Option::Use::repeated},
        {"--total-by", "COL,...", "One total a group", to_groups(&Posterior::total, true),
         Option::Use::repeated},
        {"--average", "", "The average of all the points", to_groups(&Posterior::average, false)},
        {"--total", "", "The total of all the points", to_groups(&Posterior::total, false)},
        output_option(output_),
    };
    return with_size_options(with_map_options(std::move(own), map_), sizes_);
  }

  void run(Invocation& invocation) override {
    // Enough to share out a solver's fixed cost, and few enough that results take little memory.
    constexpr Index block = 250'000;
    const bool is_geotiff =
        map_.cell && sum_ == nullptr && !invocation.json && names_geotiff(output_);
    check_options(is_geotiff);
    check_outputs({{output_, is_geotiff ? Content::geotiff : invocation.table_content()}},
                  {model_, table_, map_.mask});
    const Posterior model = invocation.load_model(model_);
    std::optional<Map> map;
    if (map_.cell) map.emplace(invocation, model, map_);
    const bool makes_cells = map && table_.empty();
    if (makes_cells) grid_ = with_new_station(std::move(grid_), model);
    if (sum_ != nullptr) {
      Points points(invocation, table_, grid_, model, sizes_, ahead_,
                    map ? map->parcels(by_) : Inputs());
      write_groups(invocation, output_, points, by_,
                   map ? map->properties() : std::vector<std::string>(),
                   [&](const Inputs& x, const RowFacts& facts, const std::vector<Index>& by) {
                     return results(model, x, facts, by, map ? &*map : nullptr);
                   });
      return;
    }
    std::vector<Index> cells = makes_cells ? map->cells() : raster::Cells();
    Points points(invocation, table_, grid_, model, sizes_, ahead_,
                  makes_cells ? map->centers(cells) : Inputs());
    if (map && !makes_cells) cells = map->lay_over(points);
    const auto compute = [&](const Inputs& x, const RowFacts& facts) {
      return results(model, x, facts, {});
    };
    if (map && is_geotiff) return map->write_geotiff(output_, cells, points, block, compute);
    points.write(output_, block, compute);
  }

 private:
  using Sum = decltype(&Posterior::average);

  static void add_distinct(const std::string& list, std::vector<double>& numbers) {
    if (list.find(",00") != std::string::npos)
      throw UsageError("commas part values; write 1000, with none");
    into(numbers)(list);
    for (const double number : numbers) {
      if (std::ranges::count(numbers, number) > 1)
        throw UsageError(fmt::format("{} is given twice", number));
    }
  }

  void check_options(bool is_geotiff) const {
    if (map_.cell && ahead_ > 0)
      throw UsageError("--cell makes its own points: give no --ahead with it");
    if (map_.cell && !table_.empty() && (!is_geotiff || !map_.mask.empty() || map_.reach)) {
      throw UsageError(
          "with a table, --cell paints each row's cell in a GeoTIFF: give -o MAP.tif, and no "
          "--mask, --reach, average or total");
    }
    if (!map_.cell && (!map_.mask.empty() || map_.reach || map_.epsg))
      throw UsageError("--mask, --reach and --crs go with --cell");
    if (!map_.cell && ahead_ == 0 && table_.empty() && grid_.empty()) {
      throw UsageError(
          "give either a table of points (- for standard input), --grid, --cell or --ahead");
    }
    if (options_.mean_only && (sum_ != nullptr || !quantiles_.empty() || !above_.empty()))
      throw UsageError("--mean-only goes with no --quantiles, --above, average or total");
    if (sum_ != nullptr && (components_ || gradient_ || sd_gradient_))
      throw UsageError("--components and --gradient are of single points, not averages or totals");
  }

  std::vector<ResultColumn> results(const Posterior& model, const Inputs& x, const RowFacts& facts,
                                    const std::vector<Index>& by,
                                    const Map* parcels = nullptr) const {
    PredictOptions options = options_;
    options.y_error = facts.y_error;
    options.trials = facts.trials;
    options.exposure = facts.exposure;
    std::vector<ResultColumn> columns;
    std::vector<ResultColumn> extras;
    Eigen::VectorXi outside;
    for (const std::string& name : model.target_names()) {
      const Posterior target = model.target(name);
      const std::string prefix = prefix_of(model, name);
      const Prediction p =
          sum_ != nullptr ? (target.*sum_)(x, by, options) : target.predict(x, options);
      for (ResultColumn& column : prediction_columns(p, prefix))
        columns.push_back(std::move(column));
      outside = outside.size() == 0 ? p.outside : outside.cwiseMax(p.outside);

      const auto add = [&](const std::string& part, const Vector& mean, const Vector& sd) {
        extras.push_back({prefix + part, mean});
        extras.push_back({prefix + part + "_sd", sd});
      };
      for (const double q : quantiles_)
        extras.push_back({fmt::format("{}quantile_{}", prefix, q), p.quantile(q)});
      for (const double value : above_) {
        const std::string label = above_.size() == 1 ? "above" : fmt::format("above_{}", value);
        if (std::ranges::count(target.classes(), label) > 0) {
          throw UsageError(fmt::format(
              "p_{0} is already the probability of the class '{0}'; leave out --above", label));
        }
        extras.push_back({fmt::format("{}p_{}", prefix, label), p.above(value)});
      }
      if (components_) {
        for (const Component& c : target.components(x)) add("component_" + c.name, c.mean, c.sd);
      }
      if (gradient_) {
        const Gradient slope = target.gradient(x);
        for (Index j = 0; j < slope.mean.cols(); ++j) {
          add("gradient_" + slope.inputs[j], slope.mean.col(j), slope.sd.col(j));
        }
      }
      if (sd_gradient_) add_slopes(extras, prefix + "sd_f_gradient_", model, target.sd_gradient(x));
    }
    if (parcels != nullptr) parcels->flag_unreached(x, by, outside);
    if (!options_.mean_only) columns.push_back({"outside", outside.cast<double>()});
    for (ResultColumn& column : extras) columns.push_back(std::move(column));
    return columns;
  }

  std::string model_;
  std::string table_;
  std::vector<std::string> grid_;
  Index ahead_ = 0;
  PredictOptions options_;
  FactColumns sizes_;
  std::vector<double> quantiles_;
  std::vector<double> above_;
  Sum sum_ = nullptr;
  std::vector<std::string> by_;
  MapOptions map_;
  bool components_ = false;
  bool gradient_ = false;
  bool sd_gradient_ = false;
  std::string output_;
};

template <>
std::unique_ptr<Subcommand> make_subcommand<Predict>() {
  return std::make_unique<Predict>();
}

}  // namespace kriga::cli

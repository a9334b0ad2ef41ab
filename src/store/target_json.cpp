#include "store/target_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "assess/diagnosis.hpp"
#include "data/names.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "model/joint.hpp"
#include "store/settings_json.hpp"

namespace kriga {
namespace {

constexpr EnumNames<Repeats, 3> repeats_names{"repeats",
                                              {"all_count", "copies_merged", "noise_free"}};

/// Stands for NaN, and is beyond all that a slope may be.
constexpr double unknown_slope = 1e300;

/// Appends a matrix to the numbers, by columns, and returns its shape and where it starts.
Json store_matrix(const Matrix& matrix, std::vector<double>& numbers) {
  const std::size_t start = numbers.size();
  numbers.insert(numbers.end(), matrix.data(), matrix.data() + matrix.size());
  return {matrix.rows(), matrix.cols(), start};
}

Json store_member(const Hyperparameters& at, std::vector<double>& numbers) {
  Json json{{"weight", at.weight},
            {"kernel", print_formula(*at.program->with_values(at.theta))},
            {"noise", at.noise()},
            {"shape", at.shape()},
            {"inflation", at.inflation},
            {"inflates_noise", at.inflates_noise},
            {"covariance_root", store_matrix(at.root, numbers)}};
  if (const auto& stand_ins = at.stand_ins) {
    json["stand_ins"] = {{"values", store_matrix(stand_ins->values, numbers)},
                         {"variances", store_matrix(stand_ins->variances, numbers)},
                         {"log_ratio", stand_ins->log_ratio},
                         {"known", stand_ins->known}};
  }
  return json;
}

void store_computed(const Computed& computed, Json& json, std::vector<double>& numbers) {
  if (computed.memos.empty()) return;
  json["mean_binding"] = store_matrix(computed.mean_binding, numbers);
  for (std::size_t k = 0; k < computed.memos.size(); ++k) {
    for (const auto& [name, matrix] : computed.memos[k])
      json["members"][k]["memo"][name] = store_matrix(matrix, numbers);
  }
}

/// What was learned of one function.
Json store_function(const Model& model, std::vector<double>& numbers,
                    Report (*make)(const Model&) = diagnose) {
  const Specification& specification = model.specification();
  Json json{{"response", store_response(specification.response)},
            {"repeats", repeats_names[specification.repeats]},
            {"searched_rows", specification.searched_rows},
            {"report", report_to_json(model.report(make))},
            {"notes", Json::array()}};
  for (const Note& note : specification.notes)
    json["notes"].push_back({{"text", note.text}, {"column", note.column}});
  for (const auto& one : model.classes()) json["classes"].push_back(store_function(*one, numbers));
  if (!model.classes().empty()) return json;
  if (specification.part.joint) {
    json["joint_position"] = specification.part.position;
  } else {
    for (const Hyperparameters& at : specification.members)
      json["members"].push_back(store_member(at, numbers));
    store_computed(model.computed(), json, numbers);
  }
  for (const NoiseEffect& effect : specification.noise_shape.effects) {
    json["noise_effects"].push_back({{"source", effect.source},
                                     {"knots", store_matrix(effect.knots, numbers)},
                                     {"values", store_matrix(effect.values, numbers)}});
  }
  if (specification.levels.size() > 0) json["levels"] = store_matrix(specification.levels, numbers);
  if (const Gaps& gaps = specification.rows.gaps; gaps.variance.size() > 0) {
    json["gap_shifts"] = store_matrix(gaps.shift, numbers);
    json["gap_variances"] = store_matrix(gaps.variance, numbers);
    json["gap_offsets"] = gaps.offsets;
  }
  for (const Discounted& one : specification.discounted)
    json["discounted"].push_back({{"row", one.row}, {"name", one.name}});
  return json;
}

class TargetReader {
 public:
  explicit TargetReader(const std::vector<double>& numbers) : numbers_(numbers) {}

  /// Before any of its targets.
  void read_joint(const Json& json) {
    std::vector<Source> sources;
    for (const Json& one : json.at("sources")) {
      sources.push_back(
          {one.at("name"), read_response(one.at("response")), one.at("center"), one.at("size")});
      require_sound(sources.back().size > 0 && sources.back().response.likelihood == "gaussian",
                    "a target of the joint model");
    }
    const auto whole = read(json.at("whole"));
    const std::vector<Column>& columns = whole->specification().schema.columns;
    const Index label = read_count(json.at("label"));
    require_sound(label < std::ssize(columns) && columns[label].labels.size() == sources.size() &&
                      !sources.empty() && whole->problem().is_gaussian() &&
                      whole->data().size() == whole->specification().rows.size(),
                  "the joint model");
    joint_ = std::make_shared<const Joint>(whole, std::move(sources), label);
  }

  std::shared_ptr<const Model> read(const Json& json) {
    Report report = report_from_json(json.at("report"));
    Specification shared{.schema = read_schema(json),
                         .rows = {},
                         .recipe = read_recipe(json.at("recipe"), report.mean)};
    shared.assumptions = read_assumptions(json, shared.schema);
    Observations all = rows(json, shared.schema, report.target);
    if (all.classes.size() <= 2) return function(json, shared, std::move(all));
    const auto model = for_each_class(all, [&](Observations own, Index k) {
      return function(json.at("classes").at(k), shared, std::move(own));
    });
    return std::make_shared<const Model>(model->classes(), all.classes, std::move(report));
  }

 private:
  Observations rows(const Json& json, const Schema& schema, const std::string& name) {
    Inputs x(matrix(json.at("x")), schema.columns);
    for (const double line : column(json.at("lines"))) {
      require_sound(std::abs(line) < 1e15, "a line number");
      x.lines.push_back(static_cast<Index>(line));
    }
    Targets y(column(json.at("y")), {name});
    if (json.contains("y_classes")) y.classes.push_back(json.at("y_classes"));
    require_sound(
        y.classes.empty() || y.classes.front() == read_response(json.at("response")).classes,
        "the list of classes");
    RowFacts facts;
    for_each_fact(
        [&](const char* key, auto& values) {
          if (json.contains(key)) values = column(json.at(key));
        },
        facts);
    facts.y_error = (facts.y_error.array() == -1)
                        .select(std::numeric_limits<double>::quiet_NaN(), facts.y_error);
    facts.y_gradient = slopes(json);
    require_sound((facts.sample_weight.array() > 0).all(), "a weight");
    Observations all = std::move(split_targets(checked(std::move(x)), y, facts).front());
    for (const Json& one : json.value("gaps", Json::array())) {
      Eigen::ArrayX<bool>& missing = all.gaps.cells[one.at("column").get<std::string>()];
      missing.setConstant(all.size(), false);
      for (const double row : column(one.at("rows"))) {
        require_sound(row >= 0 && row < static_cast<double>(all.size()), "a row with a gap");
        missing[static_cast<Index>(row)] = true;
      }
      require_sound(position_of(schema.columns, one.at("column").get<std::string>()) <
                        std::ssize(schema.columns),
                    "a column with gaps");
    }
    return all;
  }

  KnownSlopes slopes(const Json& json) {
    if (!json.contains("y_gradient")) return {};
    const Json& stored = json.at("y_gradient");
    const Eigen::ArrayXXd values = matrix(stored.at("values"));
    return {(values == unknown_slope).select(std::numeric_limits<double>::quiet_NaN(), values),
            stored.at("inputs").get<std::vector<std::string>>()};
  }

  std::shared_ptr<const Model> function(const Json& json, Specification specification,
                                        Observations rows) {
    specification.rows = std::move(rows);
    specification.learned = report_from_json(json.at("report"));
    specification.solver = plan_from(specification.learned.solver);
    specification.response = read_response(json.at("response"));
    require_sound(specification.response.likelihood != "categorical", "the likelihood");
    require_sound(specification.rows.classes.empty() ||
                      specification.rows.classes == specification.response.classes,
                  "the list of classes");
    specification.repeats = repeats_names.parse(json.at("repeats").get<std::string>());
    specification.searched_rows = read_count(json.value("searched_rows", Json(0U)));
    for (const Json& note : json.at("notes"))
      specification.notes.push_back({note.at("text"), note.at("column")});
    read_noise_shape(json, specification);
    if (Gaps& gaps = specification.rows.gaps; !gaps.cells.empty()) {
      gaps.shift = column(json.at("gap_shifts"));
      gaps.variance = column(json.at("gap_variances"));
      json.at("gap_offsets").get_to(gaps.offsets);
      require_sound(gaps.shift.size() == specification.rows.size() &&
                        gaps.variance.size() == gaps.shift.size() && gaps.variance.minCoeff() >= 0,
                    "the effect of the gaps");
    }
    for (Index last = -1; const Json& one : json.value("discounted", Json::array())) {
      specification.discounted.push_back({read_count(one.at("row")), one.at("name")});
      const Index row = specification.discounted.back().row;
      require_sound(row > std::exchange(last, row) && row < specification.rows.size(),
                    "a discounted row");
    }
    if (json.contains("joint_position")) {
      const Index position = read_count(json.at("joint_position"));
      require_sound(joint_ && position < std::ssize(joint_->sources()) &&
                        joint_->label() == specification.rows.x.values.cols() &&
                        !has_limits(specification.rows.facts) &&
                        specification.recipe.gp.mean.kind() == Mean::Kind::constant,
                    "a target's place in the joint model");
      Report report = specification.learned;
      return linked(std::move(specification), joint_, position, std::move(report));
    }
    const Inputs first = select_rows(specification.rows.x, {0});
    double total = 0;
    for (const Json& entry : json.at("members")) {
      total += specification.members.emplace_back(member(entry, first, specification.likelihood()))
                   .weight;
    }
    require_sound(std::abs(total - 1) < 1e-9, "the sum of the weights");
    require_sound(specification.discounted.empty() || specification.response.classes.empty(),
                  "a discounted row");
    Report report = specification.learned;
    auto model =
        std::make_shared<const Model>(std::move(specification), std::move(report), computed(json));
    for (const auto& one : model->members()) {
      const StandIns* stand_ins = one->at().stand_ins.get();
      require_sound((stand_ins != nullptr ? stand_ins->values.size() : 0) ==
                        std::ssize(model->data().readings),
                    "the list of stand-ins");
    }
    return model;
  }

  Computed computed(const Json& json) {
    if (!json.contains("mean_binding")) return {};
    Computed all{column(json.at("mean_binding"))};
    for (const Json& one : json.at("members")) {
      Memo& memo = all.memos.emplace_back();
      if (!one.contains("memo")) continue;
      for (const auto& entry : one.at("memo").items()) memo[entry.key()] = matrix(entry.value());
    }
    return all;
  }

  void read_noise_shape(const Json& json, Specification& specification) {
    const std::vector<Column>& columns = specification.schema.columns;
    for (const Json& one : json.value("noise_effects", Json::array())) {
      const NoiseEffect& effect = specification.noise_shape.effects.emplace_back(
          NoiseEffect{one.at("source"), column(one.at("knots")), column(one.at("values"))});
      require_sound(effect.source >= NoiseEffect::of_bar && effect.source < std::ssize(columns) &&
                        effect.knots.size() > 1 && effect.values.size() == effect.knots.size() &&
                        effect.values.cwiseAbs().maxCoeff() < 100 &&
                        std::ranges::is_sorted(effect.knots, std::less_equal()),
                    "an effect on the noise");
    }
    if (!specification.noise_shape.uses(NoiseEffect::of_level)) return;
    specification.levels = column(json.at("levels"));
    require_sound(specification.levels.size() == specification.rows.size(), "the list of levels");
  }

  Hyperparameters member(const Json& json, const Inputs& x, const Likelihood& likelihood) {
    const double noise = json.at("noise");
    const double shape = json.at("shape");
    check_noise(noise);
    // Learning ends on a bound only to within rounding.
    require_sound(shape >= 0.99 * likelihood.traits.least_shape &&
                      shape <= 1.01 * likelihood.traits.most_shape,
                  "the likelihood's shape");
    const auto program =
        bind_kernel(*parse_formula(json.at("kernel").get<std::string>()), x, Binding::prior)
            .program;
    Hyperparameters at{program,
                       theta_of(*program, noise, shape),
                       json.at("weight"),
                       matrix(json.at("covariance_root")),
                       json.at("inflation"),
                       json.at("inflates_noise")};
    require_sound(at.weight >= 0, "a weight");
    require_sound(at.inflation >= 1 && at.inflation <= 100, "the inflation");
    require_sound(at.root.size() == 0 || at.root.rows() == at.theta.size(),
                  "the covariance's shape");
    at.settled = true;
    if (!json.contains("stand_ins")) return at;
    const Json& stored = json.at("stand_ins");
    StandIns stand_ins{column(stored.at("values")), column(stored.at("variances")), noise,
                       stored.at("log_ratio"), stored.at("known")};
    require_sound(stand_ins.variances.size() == stand_ins.values.size() &&
                      (stand_ins.variances.array() > 0).all() && stand_ins.values.size() > 0,
                  "a stand-in");
    at.stand_ins = std::make_shared<const StandIns>(std::move(stand_ins));
    return at;
  }

  Matrix matrix(const Json& place) {
    const Index rows = read_count(place.at(0));
    const Index columns = read_count(place.at(1));
    const Index start = read_count(place.at(2));
    // No more can be read than there is, so that a small file cannot fill the memory.
    const Index left = std::ssize(numbers_) - std::max(start, used_);
    require_sound(left >= 0 && (rows == 0 ? columns <= 1 : columns > 0 && columns <= left / rows),
                  "a matrix's shape");
    const Eigen::Map<const Matrix> values(numbers_.data() + start, rows, columns);
    used_ += values.size();
    require_sound(values.allFinite(), "a number");
    return values;
  }

  Vector column(const Json& shape) {
    require_sound(read_count(shape.at(1)) == 1, "a column's shape");
    return matrix(shape);
  }

  const std::vector<double>& numbers_;
  Index used_ = 0;
  std::shared_ptr<const Joint> joint_;
};

Json store_target(const Model& model, std::vector<double>& numbers, Report (*make)(const Model&)) {
  const Specification& specification = model.specification();
  if (holds_function(model.kernel()) || specification.recipe.gp.mean.callable()) {
    throw UnsupportedError(fmt::format(
        "this model's {} holds a user's function, which cannot go into a model file; compute the "
        "function's values as columns of the data instead",
        specification.recipe.gp.mean.callable() ? "mean" : "kernel"));
  }
  const Observations& rows = specification.rows;
  Json json = store_function(model, numbers, make);
  store_schema(specification.schema, specification.assumptions, json);
  json["recipe"] = store_recipe(specification.recipe);
  using Lines = Eigen::Map<const Eigen::VectorX<Index>>;
  json["x"] = store_matrix(rows.x.values, numbers);
  json["lines"] =
      store_matrix(Lines(rows.x.lines.data(), std::ssize(rows.x.lines)).cast<double>(), numbers);
  for (const Column& column : rows.x.columns) {
    const auto found = rows.gaps.cells.find(column.name);
    if (found == rows.gaps.cells.end()) continue;
    const std::vector<Index> lacking = where(found->second);
    json["gaps"].push_back(
        {{"column", column.name},
         {"rows",
          store_matrix(Lines(lacking.data(), std::ssize(lacking)).cast<double>(), numbers)}});
  }
  json["y"] = store_matrix(rows.y, numbers);
  if (!rows.classes.empty()) json["y_classes"] = rows.classes;
  for_each_fact(
      [&](const char* key, const auto& values) {
        if (values.size() > 0)
          json[key] = store_matrix(values.array().isNaN().select(-1, values), numbers);
      },
      rows.facts);
  if (const auto& [slopes, inputs] = rows.facts.y_gradient; !inputs.empty()) {
    json["y_gradient"] = {
        {"inputs", inputs},
        {"values", store_matrix(slopes.array().isNaN().select(unknown_slope, slopes), numbers)}};
  }
  return json;
}

Json store_joint(const Joint& joint, std::vector<double>& numbers) {
  Json json{{"label", joint.label()}, {"whole", store_target(joint.whole(), numbers, outline)}};
  for (const Source& one : joint.sources()) {
    json["sources"].push_back({{"name", one.name},
                               {"response", store_response(one.response)},
                               {"center", one.center},
                               {"size", one.size}});
  }
  return json;
}

}  // namespace

Json store_targets(const std::vector<std::shared_ptr<const Model>>& models,
                   std::vector<double>& numbers) {
  Json header;
  for (const auto& model : models) {
    header["targets"].push_back(store_target(*model, numbers, diagnose));
    const auto& joint = model->specification().part.joint;
    if (joint && !header.contains("joint")) header["joint"] = store_joint(*joint, numbers);
  }
  return header;
}

std::vector<std::shared_ptr<const Model>> read_targets(const Json& header,
                                                       const std::vector<double>& numbers) {
  TargetReader reader(numbers);
  if (header.contains("joint")) reader.read_joint(header.at("joint"));
  std::vector<std::shared_ptr<const Model>> models;
  for (const Json& target : header.at("targets")) {
    models.push_back(reader.read(target));
    require_sound(names_of(models.back()->specification().schema.columns) ==
                      names_of(models.front()->specification().schema.columns),
                  "a target's list of columns");
  }
  return models;
}

}  // namespace kriga

// What a model file's header and numbers hold; docs/model-file.md is the reference.

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>

#include "assess/diagnosis.hpp"
#include "assess/report_json.hpp"
#include "data/file.hpp"
#include "data/names.hpp"
#include "kriga/error.hpp"
#include "model/given.hpp"
#include "store/envelope.hpp"
#include "store/migration.hpp"
#include "store/provenance_json.hpp"

namespace kriga {
namespace {

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"number", "time", "label", "latitude",
                                                 "longitude"};
  return names;
}

const std::vector<std::string>& repeats_names() {
  static const std::vector<std::string> names = {"all_count", "copies_merged", "noise_free"};
  return names;
}

/// Appends a matrix to the numbers, by columns, and returns its shape and where it starts.
Json store_matrix(const Matrix& matrix, std::vector<double>& numbers) {
  const std::size_t start = numbers.size();
  numbers.insert(numbers.end(), matrix.data(), matrix.data() + matrix.size());
  return {matrix.rows(), matrix.cols(), start};
}

Json store_member(const Hyperparameters& at, std::vector<double>& numbers) {
  return {{"weight", at.weight},
          {"kernel", print_formula(*at.program->with_values(at.theta))},
          {"likelihood", {{"name", "gaussian"}, {"noise", likelihood_at(at.theta).noise()}}},
          {"inflation", at.inflation},
          {"inflates_noise", at.inflates_noise},
          {"covariance_root", store_matrix(at.root, numbers)}};
}

Json store_columns(const std::vector<Column>& columns, const std::vector<Index>& positions) {
  Json json = Json::array();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    json.push_back({{"name", columns[j].name},
                    {"kind", kind_names().at(static_cast<std::size_t>(columns[j].kind))},
                    {"labels", columns[j].labels},
                    {"position", positions[j]}});
  }
  return json;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Value>
std::optional<Value> unless_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<Value>());
}

Json store_recipe(const Recipe& recipe) {
  const auto& [gp, options] = recipe;
  return {{"kernel", gp.kernel ? Json(print_formula(*gp.kernel->root())) : Json()},
          {"noise", or_null(gp.noise)},
          {"y_error_name", options.y_error_name},
          {"solver", options.solver},
          {"neighbors", or_null(options.neighbors)},
          {"transform", name_of(options.transform)},
          {"objective", name_of(options.objective)},
          {"starts", or_null(options.starts)},
          {"folds", options.folds},
          {"bounds", options.bounds},
          {"plug_in", options.plug_in},
          {"keep_inputs", options.keep_inputs}};
}

Recipe read_recipe(const Json& json, const Mean& mean) {
  Recipe recipe{{.mean = mean, .noise = unless_null<double>(json.at("noise"))},
                {.y_error_name = json.at("y_error_name"),
                 .solver = json.at("solver"),
                 .neighbors = unless_null<int>(json.at("neighbors")),
                 .transform = parse_transform(json.at("transform").get<std::string>()),
                 .objective = parse_objective(json.at("objective").get<std::string>()),
                 .starts = unless_null<int>(json.at("starts")),
                 .folds = json.at("folds"),
                 .bounds = json.at("bounds"),
                 .plug_in = json.at("plug_in"),
                 .keep_inputs = json.at("keep_inputs")}};
  if (!json.at("kernel").is_null()) recipe.gp.kernel = json.at("kernel").get<std::string>();
  check_options(recipe.gp, recipe.options);
  return recipe;
}

Json store_model(const Model& model, std::vector<double>& numbers) {
  const Specification& specification = model.specification();
  if (holds_function(model.kernel()) || specification.recipe.gp.mean.callable()) {
    throw UnsupportedError(fmt::format(
        "this model's {} holds a user's function, which cannot go into a model file; compute the "
        "function's values as columns of the data instead",
        specification.recipe.gp.mean.callable() ? "mean" : "kernel"));
  }
  const Observations& rows = specification.rows;
  Json json;
  for (const Hyperparameters& at : specification.members)
    json["members"].push_back(store_member(at, numbers));
  const Schema& schema = specification.schema;
  json["columns"] = store_columns(schema.columns, schema.positions);
  json["optional_columns"] = store_columns(schema.optional, schema.optional_positions);
  json["assumptions"] = Json::array();
  json["notes"] = Json::array();
  for (const Assumption& a : specification.assumptions) {
    json["assumptions"].push_back({{"column", a.column},
                                   {"value", a.value},
                                   {"tolerance", a.tolerance},
                                   {"source", a.source},
                                   {"origin", a.origin},
                                   {"slope", a.slope},
                                   {"spread", a.spread}});
  }
  for (const Note& note : specification.notes) {
    json["notes"].push_back({{"text", note.text}, {"column", note.column}});
  }
  json["named"] = specification.schema.named;
  json["given_width"] = specification.schema.given_width;
  json["recipe"] = store_recipe(specification.recipe);
  json["repeats"] = repeats_names().at(static_cast<std::size_t>(specification.repeats));
  json["report"] = report_to_json(model.report(diagnose));
  using Lines = Eigen::Map<const Eigen::VectorX<Index>>;
  json["x"] = store_matrix(rows.x.values, numbers);
  json["y"] = store_matrix(rows.y, numbers);
  json["y_error"] = store_matrix(rows.y_error, numbers);
  json["lines"] =
      store_matrix(Lines(rows.x.lines.data(), std::ssize(rows.x.lines)).cast<double>(), numbers);
  return json;
}

/// Trusts nothing: a checksum shows only that the bytes are as someone wrote them.
class ModelReader {
 public:
  explicit ModelReader(const std::vector<double>& numbers) : numbers_(numbers) {}

  std::shared_ptr<const Model> read(const Json& json) {
    Report report = report_from_json(json.at("report"));
    Specification specification{
        .schema = schema(json),
        .rows = {},
        .recipe = read_recipe(json.at("recipe"), report.mean),
        .transform = parse_transform(report.transform),
        .repeats = static_cast<Repeats>(choose("repeats", text(json, "repeats"), repeats_names())),
        .solver = plan_from(report.solver),
        .learned = report};
    specification.assumptions = assumptions(json.at("assumptions"), specification.schema);
    for (const Json& note : json.at("notes")) {
      specification.notes.push_back({note.at("text"), note.at("column")});
    }
    Inputs x(matrix(json.at("x")), specification.schema.columns);
    const Targets y(column(json.at("y")), {report.target});
    const Vector y_error = column(json.at("y_error"));
    for (const double line : column(json.at("lines"))) {
      require(line >= 0 && line < 1e15, "a line number");
      x.lines.push_back(static_cast<Index>(line));
    }
    specification.rows = std::move(split_targets(checked(std::move(x)), y, y_error).front());

    const Inputs first = select_rows(specification.rows.x, {0});
    double total = 0;
    for (const Json& entry : json.at("members")) {
      total += specification.members.emplace_back(member(entry, first)).weight;
    }
    require(std::abs(total - 1) < 1e-9, "the sum of the weights");
    return std::make_shared<const Model>(std::move(specification), std::move(report));
  }

  static void require(bool sound, std::string_view what) {
    if (!sound) throw DataError(fmt::format("{} is not valid", what));
  }

 private:
  static std::string text(const Json& json, const char* key) { return json.at(key); }

  static Index count(const Json& json) {
    require(json.is_number_unsigned() && json.get<std::uint64_t>() < (1ULL << 40U), "a count");
    return json.get<Index>();
  }

  static Schema schema(const Json& json) {
    Schema result{.columns = {},
                  .named = json.at("named"),
                  .given_width = count(json.at("given_width")),
                  .positions = {}};
    const auto read = [&](const Json& list, auto& columns, auto& positions) {
      for (const Json& column : list) {
        columns.push_back(
            {text(column, "name"),
             static_cast<ColumnKind>(choose("kind", text(column, "kind"), kind_names())),
             column.at("labels")});
        positions.push_back(count(column.at("position")));
        require(positions.back() < result.given_width, "a column's position");
        require(columns.back().kind == ColumnKind::label || columns.back().labels.empty(),
                "a column's kind");
      }
    };
    read(json.at("columns"), result.columns, result.positions);
    read(json.at("optional_columns"), result.optional, result.optional_positions);
    require(!result.columns.empty(), "the list of columns");
    return result;
  }

  static std::vector<Assumption> assumptions(const Json& list, const Schema& schema) {
    const auto among = [](const std::vector<Column>& columns, const std::string& name) {
      return position_of(columns, name) < std::ssize(columns);
    };
    std::vector<Assumption> all;
    for (const Json& a : list) {
      const Assumption& last = all.emplace_back(
          Assumption{a.at("column"), a.at("value"), a.at("tolerance"), a.at("source"),
                     a.at("origin"), a.at("slope"), a.at("spread")});
      require((among(schema.columns, last.column) || among(schema.optional, last.column)) &&
                  (last.source.empty() || among(schema.columns, last.source)),
              "an assumption");
    }
    for (const Column& column : schema.optional) {
      require(std::ranges::count(all, column.name, &Assumption::column) > 0, "an optional column");
    }
    return all;
  }

  Hyperparameters member(const Json& json, const Inputs& x) {
    choose("likelihood", text(json.at("likelihood"), "name"), {"gaussian"});
    const double noise = json.at("likelihood").at("noise");
    check_noise(noise);
    const auto program =
        bind_kernel(*parse_formula(text(json, "kernel")), x, Binding::prior).program;
    Hyperparameters at{program,
                       theta_of(*program, noise),
                       json.at("weight"),
                       matrix(json.at("covariance_root")),
                       json.at("inflation"),
                       json.at("inflates_noise")};
    require(at.weight >= 0, "a weight");
    require(at.inflation >= 1 && at.inflation <= 2, "the inflation");
    require(at.root.size() == 0 || at.root.rows() == at.theta.size(), "the covariance's shape");
    return at;
  }

  Matrix matrix(const Json& place) {
    const Index rows = count(place.at(0));
    const Index columns = count(place.at(1));
    const Index start = count(place.at(2));
    // No more can be read than there is, so that a small file cannot fill the memory.
    const Index left = std::ssize(numbers_) - std::max(start, used_);
    require(left >= 0 && (rows == 0 ? columns <= 1 : columns > 0 && columns <= left / rows),
            "a matrix's shape");
    const Eigen::Map<const Matrix> values(numbers_.data() + start, rows, columns);
    used_ += values.size();
    require(values.allFinite(), "a number");
    return values;
  }

  Vector column(const Json& shape) {
    require(count(shape.at(1)) == 1, "a column's shape");
    return matrix(shape);
  }

  const std::vector<double>& numbers_;
  Index used_ = 0;
};

}  // namespace

std::string Posterior::serialize() const {
  Contents contents;
  Json header;
  for (const auto& model : models_)
    header["targets"].push_back(store_model(*model, contents.numbers));
  if (provenance_ != Provenance()) header["table"] = store_provenance(provenance_);
  try {
    contents.header = header.dump();
  } catch (const Json::type_error&) {
    throw DataError("a model file holds UTF-8 text, and some name or label is not");
  }
  return seal(contents);
}

void Posterior::save(const std::filesystem::path& path) const {
  write_atomically(path, serialize());
}

Posterior deserialize(std::string_view bytes) {
  const Contents contents = unseal(bytes);
  const auto damaged = [](const std::exception& cause) {
    return FileError(fmt::format("the model file is damaged: {}", cause.what()));
  };
  try {
    Json header = Json::parse(contents.header, [](int depth, auto /*event*/, const Json&) {
      ModelReader::require(depth < 16, "the header's nesting");
      return true;
    });
    if (contents.version < 2) migrate_from_version_1(header);
    ModelReader reader(contents.numbers);
    std::vector<std::shared_ptr<const Model>> models;
    for (const Json& target : header.at("targets")) {
      models.push_back(reader.read(target));
      ModelReader::require(names_of(models.back()->specification().schema.columns) ==
                               names_of(models.front()->specification().schema.columns),
                           "a target's list of columns");
    }
    return Posterior(std::move(models),
                     header.contains("table") ? read_provenance(header.at("table")) : Provenance());
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const DataError& error) {
    throw damaged(error);
  } catch (const UsageError& error) {
    throw damaged(error);
  }
}

Posterior load(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  try {
    std::string bytes;
    std::string piece(1U << 16U, '\0');
    while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
      bytes.append(piece, 0, file.gcount());
      check_start(bytes);  // Before reading on through some other, huge file.
    }
    if (!file.eof()) throw FileError(std::generic_category().message(errno));
    return deserialize(bytes);
  } catch (const FileError& error) {
    throw FileError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace kriga

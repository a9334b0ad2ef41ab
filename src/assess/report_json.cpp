#include "assess/report_json.hpp"

#include <limits>

namespace kriga {
namespace {

// Each struct lists its fields once, for both directions. Model files hold these names, and
// a field that one leaves out keeps its default.
// clang-format off
void fields(Scores& s, auto&& f) {
  f("rows", s.rows); f("rmse", s.rmse); f("mae", s.mae); f("nll", s.nll); f("crps", s.crps);
  f("coverage", s.coverage); f("accuracy", s.accuracy); f("baseline_rmse", s.baseline_rmse);
  f("baseline_mae", s.baseline_mae); f("baseline_nll", s.baseline_nll);
  f("baseline_accuracy", s.baseline_accuracy);
}
void fields(SolverReport& s, auto&& f) {
  f("name", s.name); f("reason", s.reason); f("exact", s.exact); f("jitter", s.jitter);
  f("neighbors", s.neighbors); f("likelihood_neighbors", s.likelihood_neighbors);
  f("knots", s.knots); f("passes", s.passes); f("accuracy", s.accuracy); f("device", s.device);
  f("shared_neighbors", s.shared_neighbors); f("blocks", s.blocks);
}
void fields(OptimizerReport& s, auto&& f) {
  f("objective", s.objective); f("starts", s.starts); f("evaluations", s.evaluations);
  f("converged", s.converged); f("stop", s.stop);
}
void fields(Estimate& s, auto&& f) {
  f("name", s.name); f("value", s.value); f("learned", s.learned); f("lower", s.lower);
  f("upper", s.upper); f("unit", s.unit);
}
void fields(Relevance& s, auto&& f) { f("input", s.input); f("share", s.share); f("idle", s.idle); }
void fields(Trend& s, auto&& f) {
  f("input", s.input); f("per", s.per); f("slope", s.slope); f("lower", s.lower);
  f("upper", s.upper); f("percent", s.percent);
}
void fields(Cycle& s, auto&& f) {
  f("input", s.input); f("period", s.period); f("unit", s.unit); f("kind", s.kind);
  f("size", s.size); f("lower", s.lower); f("upper", s.upper); f("percent", s.percent);
  f("peak", s.peak); f("highest", s.highest); f("where", s.where);
}
void fields(Step& s, auto&& f) {
  f("input", s.input); f("dated", s.dated); f("at", s.at); f("earliest", s.earliest);
  f("latest", s.latest); f("size", s.size); f("lower", s.lower); f("upper", s.upper);
  f("percent", s.percent);
}
void fields(VariogramStructure& s, auto&& f) {
  f("model", s.model); f("partial_sill", s.partial_sill); f("range", s.range);
  f("length", s.length); f("ratio", s.ratio); f("azimuth", s.azimuth);
  f("vertical_ratio", s.vertical_ratio); f("dip", s.dip); f("roll", s.roll);
}
void fields(Variogram& s, auto&& f) {
  f("coordinates", s.coordinates); f("unit", s.unit); f("nugget", s.nugget); f("sill", s.sill);
  f("range", s.range); f("ratio", s.ratio); f("azimuth", s.azimuth); f("structures", s.structures);
}
void fields(Misfit& s, auto&& f) {
  f("row", s.row); f("observed", s.observed); f("predicted", s.predicted); f("z", s.z);
  f("label", s.label); f("limit", s.limit);
}
void fields(Validation& s, auto&& f) {
  f("method", s.method); f("scores", s.scores); f("baseline_rmse", s.baseline_rmse);
  f("beats_baseline", s.beats_baseline); f("baseline_nll", s.baseline_nll);
  f("relearned", s.relearned);
}
void fields(Report& s, auto&& f) {
  f("target", s.target); f("rows", s.rows); f("inputs", s.inputs); f("kernel", s.kernel);
  f("mean", s.mean); f("transform", s.transform); f("noise", s.noise);
  f("log_marginal_likelihood", s.log_marginal_likelihood); f("solver", s.solver);
  f("optimizer", s.optimizer); f("parameters", s.parameters);
  f("coefficients", s.coefficients); f("trends", s.trends); f("cycles", s.cycles);
  f("relevance", s.relevance); f("validation", s.validation); f("worst_rows", s.worst_rows);
  f("steps", s.steps); f("place_validation", s.place_validation);
  f("joint", s.joint);
  f("notes", s.notes); f("likelihood", s.likelihood); f("observation", s.observation);
  f("discounted", s.discounted); f("variogram", s.variogram);
}
// clang-format on

template <typename Value>
constexpr bool is_plain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

template <typename Value>
Json write_value(Value& value) {
  if constexpr (is_plain<Value>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? write_value(*value) : Json();
  } else if constexpr (requires { value.begin(); }) {
    Json list = Json::array();
    for (auto& item : value) list.push_back(write_value(item));
    return list;
  } else {
    Json object;
    fields(value, [&](const char* name, auto& field) { object[name] = write_value(field); });
    return object;
  }
}

template <typename Value>
void read_value(const Json& json, Value& value) {
  if constexpr (std::is_same_v<Value, double>) {
    value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
  } else if constexpr (std::is_same_v<Value, int> || std::is_same_v<Value, Index>) {
    value = static_cast<Value>(json.get_ref<const Json::number_unsigned_t&>());
  } else if constexpr (is_plain<Value>) {
    json.get_to(value);
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) read_value(json, value.emplace());
  } else if constexpr (requires { value.begin(); }) {
    for (const Json& item : json) read_value(item, value.emplace_back());
  } else {
    fields(value,
           [&, &object = json.get_ref<const Json::object_t&>()](const char* name, auto& field) {
             if (const auto found = object.find(name); found != object.end())
               read_value(found->second, field);
           });
  }
}

}  // namespace

Json report_to_json(const Report& report) {
  Report copy = report;
  return write_value(copy);
}

Report report_from_json(const Json& json) {
  Report report;
  read_value(json, report);
  return report;
}

std::string Report::json() const {
  return report_to_json(*this).dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kriga

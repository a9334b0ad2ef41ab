#include "automatic/company.hpp"

#include <algorithm>
#include <cmath>

#include "automatic/fit.hpp"
#include "automatic/policy.hpp"
#include "automatic/unmixing.hpp"
#include "model/response.hpp"
#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// With the model's own prediction in place of each value that it took for a mistake.
Observations mended_rows(const Model& model) {
  Observations rows = model.specification().rows;
  const std::vector<Index> mistakes = model.specification().discounted_rows();
  if (mistakes.empty()) return rows;
  const Vector means = model.means(model.query_within(select_rows(rows.x, mistakes))).col(0);
  rows.y(mistakes) = means.unaryExpr([&](double z) { return model.scale().inverse(z); });
  return rows;
}

}  // namespace

Response gaussian_response(const Model& model) {
  Response response = model.specification().response;
  response.likelihood = "gaussian";
  return response;
}

Company::Company(const Recipe& recipe, const std::vector<Observations>& targets,
                 const Models& apart, const std::vector<Index>& members)
    : recipe_(recipe), targets_(targets), apart_(apart), members_(members) {
  for (const Index j : members_) {
    rows_.push_back(apart[j] ? mended_rows(*apart[j]) : targets[j]);
    if (apart[j] &&
        (example_ == nullptr || targets[j].size() > example_->specification().rows.size()))
      example_ = apart[j].get();
  }
  sources_ = choose_sources();
}

std::vector<Models> Company::candidates() const {
  if (sources_.size() < members_.size()) return {};
  Observations all = stacked(rows_, sources_);
  const Index label = all.x.values.cols() - 1;
  const Index count = std::ssize(members_);
  Recipe recipe = recipe_;
  recipe.options.transform = Transform::none;
  recipe.options.likelihood = "gaussian";
  recipe.options.y_range = {};
  recipe.options.joint = Joining::no;
  std::vector<Models> result;
  Observations counted = all;
  counted.x = with_repeats(all.x);
  const Index sites = Panel(counted.x.values, label).size();
  if (can_unmix(counted.x, label)) {
    Specification whole{.schema = schema_of(counted.x), .rows = {}, .recipe = recipe};
    whole.rows = std::move(counted);
    if (auto model = fit_mixing(std::move(whole), label, label))
      result.push_back(link(std::move(model), label));
  }
  const Index fewest = std::ranges::min(rows_, {}, &Observations::size).size();
  const bool affordable =
      all.size() <= policy::most_long_rows || recipe_.options.joint == Joining::yes;
  if (count <= LabelLevels::most_estimated &&
      (result.empty() ? affordable
                      : 2 * fewest < sites && 3 * all.size() <= policy::most_long_rows)) {
    if (recipe.gp.kernel) {
      const Term targets{.family = find_family("coregion"), .columns = {all.x.columns.back().name}};
      recipe.gp.kernel = Kernel(
          combine(Expression::Kind::product, {recipe.gp.kernel->root(), make_term(targets)}));
    }
    Screening screening{schema_of(all.x)};
    const auto whole =
        fit_target(recipe, std::move(screening), std::move(all), [](Index) { return ""; });
    if (whole->data().size() == whole->specification().rows.size())
      result.push_back(link(whole, label));
  }
  return result;
}

// Nothing where some value is not on its scale.
std::vector<Source> Company::sources_on(const std::vector<Response>& responses) const {
  std::vector<Source> sources;
  for (const Observations& rows : rows_) {
    const Response& response = responses[sources.size()];
    const Scale scale(response);
    const Vector z = rows.y.unaryExpr([&](double y) { return scale.forward(y); });
    if (!z.allFinite()) return {};
    sources.push_back({rows.target, response, average(z), spread(z) > 0 ? spread(z) : 1});
  }
  return sources;
}

// Of a normal in the units of y, on the sites that have every target; or −∞ with too few.
double Company::plain_likelihood(const std::vector<Source>& sources) const {
  if (sources.empty()) return -HUGE_VAL;
  const Observations all = stacked(rows_, sources);
  const Index count = std::ssize(sources);
  const Panel panel(with_repeats(all.x).values, all.x.values.cols() - 1);
  Matrix z = panel.spread(all.y, count, std::nan(""));
  z = take_rows(z, where(!z.array().isNaN().rowwise().any()));
  if (z.rows() < policy::fewest_complete_sites(count)) return -HUGE_VAL;
  double sum = 0;
  for (Index k = 0; k < count; ++k) {
    const Source& source = sources[k];
    const Scale scale(source.response);
    for (const double value : z.col(k))
      sum -=
          std::log(source.size * scale.stretch(scale.inverse(source.center + source.size * value)));
  }
  z.rowwise() -= z.colwise().mean().eval();
  Matrix covariance = inner_product(z, z) + 1e-9 * Matrix::Identity(count, count);
  return potrf(covariance)
             ? sum - static_cast<double>(z.rows()) * covariance.diagonal().array().log().sum()
             : -HUGE_VAL;
}

// Each on the scale that it chose alone. But a sum of targets makes sense on one scale, so they
// all take y's own where that is the likelier. Many targets are of one kind, and have one scale.
std::vector<Source> Company::choose_sources() const {
  Response asked = given_response(recipe_.options, rows_.front());
  asked.likelihood = "gaussian";
  std::vector<Response> own;
  for (const Index j : members_) {
    if (apart_[j]) own.push_back(gaussian_response(*apart_[j]));
  }
  std::vector<Source> plain = sources_on(std::vector(members_.size(), asked));
  const auto is_log = [](const Response& one) {
    return one.transform == Transform::log && !one.mirrored;
  };
  if (own.size() < members_.size()) {
    asked.transform = Transform::log;
    const std::vector<Source> logs = sources_on(std::vector(members_.size(), asked));
    return std::ranges::all_of(own, is_log) && !logs.empty() ? logs : plain;
  }
  const auto is_alike = [&](const Response& one) { return one.transform == own.front().transform; };
  std::vector<Source> chosen = sources_on(own);
  if (std::ranges::all_of(own, is_alike) || !(plain_likelihood(plain) > plain_likelihood(chosen)))
    return chosen;
  for (std::size_t k = 0; k < own.size(); ++k) plain[k].response.range = own[k].range;
  return plain;
}

Models Company::link(std::shared_ptr<const Model> whole, Index label) const {
  const auto joint = std::make_shared<const Joint>(std::move(whole), sources_, label);
  Models models(members_.size());
  parallel_for(std::ssize(members_), [&](Index k) {
    const Index j = members_[k];
    Specification own = (apart_[j] ? *apart_[j] : *example_).specification();
    std::erase_if(own.notes, [&](const Note& note) {
      return note.column.empty() && !(apart_[j] && note.warns);
    });
    if (!apart_[j]) own.rows = targets_[j];
    if (!apart_[j]) own.discounted.clear();
    models[k] = linked(std::move(own), joint, k);
  });
  return models;
}

}  // namespace kriga

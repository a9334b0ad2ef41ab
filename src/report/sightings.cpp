#include "report/sightings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace kriga::report {
namespace {

/// Of middling lightness, so that each shows on light and on dark paper.
constexpr std::array<Color, palette_size> class_palette = {{{31, 127, 208, 255},
                                                            {230, 140, 10, 255},
                                                            {16, 163, 116, 255},
                                                            {214, 96, 170, 255},
                                                            {128, 96, 214, 255},
                                                            {208, 66, 50, 255},
                                                            {84, 196, 226, 255},
                                                            {158, 158, 36, 255}}};

}  // namespace

Sightings::Sightings(const Posterior& model)
    : values_(model.training_targets()),
      kinds_(values_.size(), Kind::measured),
      axis_(axis_of(model.provenance(), {model.report().target})) {
  const RowFacts facts = model.training_facts();
  for (Index i = 0; i < values_.size(); ++i) {
    if (facts.at_most.size() > 0 && facts.at_most(i, 0) != 0) kinds_[i] = Kind::at_most;
    if (facts.at_least.size() > 0 && facts.at_least(i, 0) != 0) kinds_[i] = Kind::at_least;
    if (facts.sample_weight.size() > 0 && facts.sample_weight[i] == 0) kinds_[i] = Kind::left_out;
  }

  const std::string& likelihood = model.response().likelihood;
  const std::vector<std::string>& classes = model.classes();
  is_discrete_ = likelihood != "gaussian" && likelihood != "student";
  shows_function_ = !classes.empty() || facts.trials.size() > 0 || facts.exposure.size() > 0;
  if (classes.size() == 2) {
    axis_.name = fmt::format("probability that {} is {}", axis_.name, classes[1]);
  } else if (!classes.empty()) {
    axis_.name = "probability";
  } else if (facts.trials.size() > 0) {
    values_.array() /= facts.trials.array();
    axis_.name += " per trial";
  } else if (facts.exposure.size() > 0) {
    values_.array() /= facts.exposure.array();
    const std::string& name = model.provenance().facts.exposure;
    axis_.name +=
        " per unit of " + (name.empty() ? "exposure" : axis_of(model.provenance(), {name}).name);
  }
}

std::vector<Index> Sightings::kept() const {
  std::vector<Index> rows(kinds_.size());
  std::iota(rows.begin(), rows.end(), 0);
  return kept(std::move(rows));
}

std::vector<Index> Sightings::kept(std::vector<Index> rows) const {
  std::erase_if(rows, [&](Index row) { return kinds_[row] == Kind::left_out; });
  return rows;
}

PredictOptions Sightings::options() const {
  return {.interval = parse_interval(shows_function_ ? "function" : "observation")};
}

std::string Sightings::band_words() const {
  return shows_function_ ? "the 95% range of the estimate"
                         : "where 95% of new observations should fall";
}

void Sightings::draw(Plot& plot, const std::vector<Index>& rows, const Vector& x, const Vector& y,
                     const std::string& legend) const {
  const auto of = [&](Kind kind) {
    std::vector<Index> points;
    for (Index k = 0; k < std::ssize(rows); ++k) {
      if (kinds_[rows[k]] == kind) points.push_back(k);
    }
    return points;
  };
  const std::vector<Index> measured = of(Kind::measured);
  plot.points(x(measured), y(measured), legend);
  if (const auto some = of(Kind::at_most); !some.empty())
    plot.limits(x(some), y(some), true, "at most");
  if (const auto some = of(Kind::at_least); !some.empty())
    plot.limits(x(some), y(some), false, "at least");
  if (const auto some = of(Kind::left_out); !some.empty())
    plot.strays(x(some), y(some), "set aside");
}

void Sightings::ring(Plot& plot, const std::vector<Index>& rows, const Matrix& sites) const {
  std::vector<Index> limits;
  std::vector<Index> strays;
  for (const Index row : rows) {
    if (kinds_[row] != Kind::measured)
      (kinds_[row] == Kind::left_out ? strays : limits).push_back(row);
  }
  if (!limits.empty())
    plot.points(sites(limits, 0), sites(limits, 1), "only a limit is known", "ring");
  if (!strays.empty()) plot.strays(sites(strays, 0), sites(strays, 1), "set aside");
}

Color palette_color(std::size_t position) { return class_palette.at(position); }

ClassColors::ClassColors(const Posterior& model)
    : shown_(model.classes().size()), observed_(model.training_targets()) {
  std::vector<Index> counts(shown_.size());
  for (const double position : observed_) ++counts[static_cast<std::size_t>(position)];
  std::iota(shown_.begin(), shown_.end(), 0);
  std::ranges::stable_sort(shown_, std::greater(), [&](Index k) { return counts[k]; });
  shown_.resize(std::min(shown_.size(), class_palette.size()));
  std::ranges::sort(shown_);
}

Color ClassColors::operator()(Index position) const {
  const auto found = std::ranges::find(shown_, position);
  return found == shown_.end() ? Color{140, 140, 140, 255}
                               : class_palette.at(found - shown_.begin());
}

std::vector<Index> ClassColors::rows_of(Index position, std::vector<Index> rows) const {
  std::erase_if(rows, [&](Index row) { return observed_[row] != static_cast<double>(position); });
  return rows;
}

std::pair<Vector, Vector> local_means(const Vector& x, const Vector& y, Index size, double width) {
  std::vector<Index> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return x[i]; });
  std::vector<double> across;
  std::vector<double> up;
  for (auto first = order.begin(); first != order.end();) {
    auto last = first + std::min(size, order.end() - first);
    // Ties stay together, or the order of the rows would show.
    last = std::find_if(last, order.end(), [&](Index i) {
      return x[i] > std::max(x[*(last - 1)], x[*first] + width);
    });
    if (order.end() - last < size / 2) last = order.end();
    const std::vector<Index> group(first, last);
    across.push_back(x(group).mean());
    up.push_back(y(group).mean());
    first = last;
  }
  return {Vector::Map(across.data(), std::ssize(across)), Vector::Map(up.data(), std::ssize(up))};
}

}  // namespace kriga::report

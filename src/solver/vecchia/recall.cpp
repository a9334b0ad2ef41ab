#include "solver/vecchia/recall.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kriga/error.hpp"

namespace kriga::vecchia {
namespace {

void keep_fit(Memo& memo, const std::string& name, const MeanFit& fit, double log_likelihood,
              bool with_factor) {
  memo[name + "_contrast"] = fit.contrast;
  memo[name + "_likelihood"] = Vector::Constant(1, log_likelihood);
  if (!with_factor) return;
  const Index size = fit.factor.rows();
  Vector packed(size * (size + 1) / 2);
  for (Index j = 0, at = 0; j < size; at += size - j++)
    packed.segment(at, size - j) = fit.factor.col(j).tail(size - j);
  memo[name + "_factor"] = packed;
}

class MemoReader {
 public:
  MemoReader(const Memo& memo, const Sites& sites) : memo_(memo), sites_(sites) {}

  Vector numbers(const std::string& name, Index size) const {
    const auto found = memo_.find(name);
    require(found != memo_.end() && found->second.rows() == size && found->second.cols() == 1,
            name);
    return found->second;
  }

  SiteIndex index(Matrix places, const Matrix& views, Index knots) const {
    const double count = numbers("ordered", 1)[0];
    require(count >= static_cast<double>(std::max<Index>(knots, 1)) &&
                count <= static_cast<double>(sites_.size()),
            "ordered");
    const auto ordered = static_cast<Index>(count);
    const std::vector<Site> of_rows = sites_.sites_of_rows();
    std::vector<bool> taken(sites_.size());
    std::vector<Site> order;
    for (const double row : numbers("order", std::max(SiteIndex::needed_of(ordered), knots))) {
      require(row >= 0 && row < static_cast<double>(of_rows.size()), "order");
      order.push_back(of_rows[static_cast<std::size_t>(row)]);
      require(!taken[order.back()], "order");
      taken[order.back()] = true;
    }
    return {std::move(places), views, std::move(order), ordered};
  }

  MeanFit fit(const std::string& name, Index knots) const {
    const Vector& rough = sites_.rough_coefficients;
    const Index size = knots + rough.size();
    MeanFit fit{numbers(name + "_contrast", size + 1), {}};
    fit.contrast.segment(knots, rough.size()) += rough - numbers("rough", rough.size());
    if (knots > 0 && !memo_.contains(name + "_factor")) return fit;
    const Vector packed = numbers(name + "_factor", size * (size + 1) / 2);
    fit.factor.setZero(size, size);
    for (Index j = 0, at = 0; j < size; at += size - j++)
      fit.factor.col(j).tail(size - j) = packed.segment(at, size - j);
    require((fit.factor.diagonal().array() > 0).all(), name + "_factor");
    return fit;
  }

  static void require(bool holds, const std::string& name) {
    if (holds) return;
    throw FileError(
        fmt::format("the model file is damaged: '{}' in its memo does not suit the rows", name));
  }

 private:
  const Memo& memo_;
  const Sites& sites_;
};

}  // namespace

Memo memo_of(const Predictor& predictor) {
  const Field& field = *predictor.field;
  const Sites& sites = *field.sites;
  const Index knots = predictor.trend->split.knots.size();
  Vector order(std::max(SiteIndex::needed_of(field.index.ordered()), knots));
  for (Index k = 0; k < order.size(); ++k)
    order[k] = static_cast<double>(sites.rows[sites.starts[field.index.order()[k]]]);
  Memo memo{{"order", order},
            {"ordered", Vector::Constant(1, static_cast<double>(field.index.ordered()))},
            {"rough", sites.rough_coefficients}};
  keep_fit(memo, "mean", field.mean, field.log_likelihood, true);
  if (knots > 0) {
    keep_fit(memo, "trend", predictor.trend->fit, predictor.trend->log_likelihood,
             has_precision(predictor) && knots * knots <= 4 * std::ssize(sites.rows));
  }
  if (const auto& correction = predictor.correction; correction && correction->passes > 0) {
    memo["alpha"] = correction->alpha;
    memo["residual"] = correction->residual;
    memo["knot_weights"] = correction->knot_weights;
  }
  return memo;
}

Predictor recall_predictor(const Memo& memo, std::shared_ptr<const Sites> sites,
                           Covariance covariance, const Effort& effort,
                           const std::function<Trend(Trend, const Field&)>& amend) {
  const MemoReader reader(memo, *sites);
  Geometry geometry(covariance.kernel, covariance.points);
  SiteIndex index =
      reader.index(geometry.places(covariance.points), geometry.views(), effort.knots);
  const auto field = std::make_shared<Field>(
      Field{std::move(sites), std::move(covariance), std::move(geometry), std::move(index),
            reader.fit("mean", 0), reader.numbers("mean_likelihood", 1)[0]});
  if (amend) {
    Trend plain = amend(*plain_trend(*field), *field);
    field->mean = std::move(plain.fit);
    field->log_likelihood = plain.log_likelihood;
  }
  Predictor predictor{field, plain_trend(*field), effort.neighbors};
  if (effort.knots > 0) {
    Trend trend{{Knots(*field, effort.knots)},
                reader.fit("trend", effort.knots),
                reader.numbers("trend_likelihood", 1)[0]};
    MemoReader::require(trend.split.knots.size() == effort.knots, "order");
    predictor.trend =
        std::make_shared<const Trend>(amend ? amend(std::move(trend), *field) : std::move(trend));
  }
  if (effort.passes > 0) {
    const Index size = field->index.size();
    predictor.correction = std::make_shared<const Correction>(
        Correction{reader.numbers("alpha", size), reader.numbers("residual", size),
                   reader.numbers("knot_weights", effort.knots), effort.passes});
  }
  predictor.share(effort.shared_neighbors, effort.blocks);
  return predictor;
}

bool has_precision(const Predictor& predictor) {
  return predictor.trend->fit.factor.rows() + 1 == predictor.trend->fit.contrast.size();
}

bool has_table(const Predictor& predictor) {
  return predictor.trend->split.table.rows() == predictor.trend->split.knots.size();
}

Predictor completed(Predictor predictor, Index links) {
  const Field& field = *predictor.field;
  Trend trend = *predictor.trend;
  if (has_precision(predictor)) {
    trend.split.table =
        trend.split.knots.tabulate(field.covariance.kernel, field.covariance.points);
    predictor.trend = std::make_shared<const Trend>(std::move(trend));
    return predictor;
  }
  const Field in_order{field.sites,    field.covariance,
                       field.geometry, SiteIndex(field.index.places(), field.geometry.views()),
                       field.mean,     field.log_likelihood};
  predictor.trend = fit_trend(in_order, std::move(trend.split.knots), links);
  if (!predictor.trend) refuse_singular();
  return predictor;
}

}  // namespace kriga::vecchia

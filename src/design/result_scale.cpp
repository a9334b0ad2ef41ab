#include "design/result_scale.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/statistics.hpp"

namespace kriga::design {

ResultScale::ResultScale(const Vector& results, double bend)
    : best_(results.maxCoeff()),
      width_(best_ - results.minCoeff()),
      bend_(bend == 0 ? 1e-100 : bend),
      rate_(std::expm1(bend_)) {
  if (width_ == 0) width_ = best_ != 0 ? std::abs(best_) : 1;
  values_ = results.unaryExpr([this](double result) { return (*this)(result); });
  center_ = average(values_);
  if (const double sd = spread(values_); sd > 0) spread_ = sd;
  values_ = (values_.array() - center_) / spread_;

  const Eigen::ArrayXd shares = (best_ - results.array()) / width_;
  const double second = (shares > 0).select(shares, 1).minCoeff();
  const double last_but_one = (shares < 1).select(shares, 0).maxCoeff();
  const auto [low, high] = std::minmax(second, last_but_one);
  log_slopes_ = std::log(rate_ / bend_ / spread_) - (1 + rate_ * shares.max(low).min(high)).log();
}

double ResultScale::operator()(double result) const {
  const double share = (best_ - result) / width_;
  const double knee = std::clamp(share, 0.0, 1.0);
  const double curve = std::log1p(rate_ * knee) + (share - knee) * rate_ / (1 + rate_ * knee);
  return (-curve / bend_ - center_) / spread_;
}

}  // namespace kriga::design

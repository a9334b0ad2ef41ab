#include "data/margin.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "numeric/statistics.hpp"

namespace kriga {
namespace {

/// Each costs as much as a column, and from fewer rows it would only be fitted to their noise.
constexpr Index most_indicators = 20;
constexpr double fewest_indicated_rows = 3;

}  // namespace

Margin::Margin(const Vector& column, bool is_label) : is_label_(is_label) {
  std::map<double, Index> tally;
  for (const double value : column) {
    if (!std::isnan(value)) ++tally[value];
  }
  if (tally.empty()) tally[0] = 1;
  std::vector<std::pair<double, Index>> counts(tally.begin(), tally.end());
  if (is_label) std::ranges::stable_sort(counts, std::greater(), &std::pair<double, Index>::second);
  Index rows = 0;
  for (const auto& [value, count] : counts) {
    values_.push_back(value);
    ends_.push_back(static_cast<double>(rows += count));
  }
  for (double& end : ends_) end /= static_cast<double>(rows);
  if (is_label) {
    score_labels(rows);
  } else if (values_.size() > 1) {
    score_numbers();
  }
}

void Margin::score_numbers() {
  scores_.resize(1, std::ssize(values_));
  double share = 0;
  double density = 0;
  double variance = 0;
  for (Index k = 0; k < scores_.cols(); ++k) {
    const double band = ends_[k] - std::exchange(share, ends_[k]);
    ends_[k] = share < 1 ? normal_quantile(share) : std::numeric_limits<double>::infinity();
    const double before = std::exchange(density, share < 1 ? normal_density(ends_[k]) : 0);
    scores_(0, k) = (before - density) / band;
    variance += band * scores_(0, k) * scores_(0, k);
  }
  scores_ /= std::sqrt(variance);
}

void Margin::score_labels(Index rows) {
  const auto share_of = [&](Index k) { return ends_[k] - (k > 0 ? ends_[k - 1] : 0); };
  Index count = 0;
  while (count < std::min(std::ssize(values_) - 1, most_indicators) &&
         std::round(share_of(count) * static_cast<double>(rows)) >= fewest_indicated_rows) {
    ++count;
  }
  scores_ = Matrix::Identity(count, count + 1);
  for (Index k = 0; k < count; ++k) {
    const double share = share_of(k);
    scores_.row(k) = (scores_.row(k).array() - share) / std::sqrt(share * (1 - share));
  }
}

void Margin::score(double value, Eigen::Ref<Vector> scores) const {
  if (width() == 0) return;
  scores.setConstant(std::numeric_limits<double>::quiet_NaN());
  if (std::isnan(value)) return;
  if (is_label_) {
    const Index k = std::ranges::find(values_, value) - values_.begin();
    if (k < std::ssize(values_)) scores = scores_.col(std::min(k, width()));
    return;
  }
  const Index k = std::upper_bound(values_.begin() + 1, values_.end() - 1, value) - values_.begin();
  const double share = (value - values_[k - 1]) / (values_[k] - values_[k - 1]);
  scores[0] = std::lerp(scores_(0, k - 1), scores_(0, k), std::clamp(share, 0.0, 1.0));
}

double Margin::number_at(double score) const {
  return values_[std::lower_bound(ends_.begin(), ends_.end() - 1, score) - ends_.begin()];
}

double Margin::class_share(Index k) const {
  return (k < width() ? ends_[k] : 1) - (k > 0 ? ends_[k - 1] : 0);
}

double Margin::label_at(Index k, double share) const {
  if (k < width()) return values_[k];
  const double end = 1 - (1 - share) * class_share(k);
  return values_[std::lower_bound(ends_.begin() + k, ends_.end() - 1, end) - ends_.begin()];
}

}  // namespace kriga

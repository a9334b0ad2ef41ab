#include "kernel/slope_blocks.hpp"

#include <array>
#include <cmath>

namespace kriga {
namespace {

/// A number for each of some slopes, against one other probe.
using Strip = Eigen::Array<double, lane_padding, 1>;

struct PairJet {
  Strip value = Strip::Zero();
  Strip left = Strip::Zero();
  Strip right = Strip::Zero();
  Strip both = Strip::Zero();

  void add(const PairJet& b, double factor = 1) {
    value += factor * b.value;
    left += factor * b.left;
    right += factor * b.right;
    both += factor * b.both;
  }
  PairJet operator*(const PairJet& b) const {
    return {value * b.value, left * b.value + value * b.left, right * b.value + value * b.right,
            both * b.value + left * b.right + right * b.left + value * b.both};
  }
};

/// A function of s, with its first two derivatives.
struct Taylor {
  Strip value = Strip::Zero();
  Strip first = Strip::Zero();
  Strip second = Strip::Zero();

  PairJet of(const PairJet& s) const {
    return {value, first * s.left, first * s.right, first * s.both + second * s.left * s.right};
  }
};

struct ProfileTerms {
  Taylor value;
  Taylor slope;     ///< −2 ∂/∂s
  Taylor by_shape;  ///< ∂/∂ log shape
};

using Stencil = Eigen::Array<double, lane_padding, 7>;

Taylor from_differences(const Stencil& f, const Strip& step) {
  const auto odd = [&](Index k) -> Strip { return f.col(3 + k) - f.col(3 - k); };
  const auto even = [&](Index k) -> Strip { return f.col(3 + k) + f.col(3 - k) - 2 * f.col(3); };
  const Strip over = (step > 1e-100).select(step.inverse(), 0);
  return {f.col(3), (45 * odd(1) - 9 * odd(2) + odd(3)) * over / 60,
          (270 * even(1) - 27 * even(2) + 2 * even(3)) * over.square() / 180};
}

// A family gives one derivative, and the others are differences of that, of the sixth order. A
// distance's step is a share of it, since all that they multiply vanishes with it.
ProfileTerms expand_profile(const Leaf& leaf, const ProfileSettings& settings, const Strip& s,
                            bool with_higher) {
  const Profile& profile = leaf.family->profile;
  ProfileTerms terms;
  if (profile.is_exponential || !with_higher) {
    terms.value.value = s;
    profile.evaluate(settings, {lane_padding, terms.value.value.data(), terms.slope.value.data()});
    terms.slope.first = -terms.slope.value / 2;
    terms.slope.second = terms.slope.value / 4;
  } else {
    const Strip step = profile.metric == Metric::product ? Strip(0.01 * (1 + s.abs()))
                                                         : Strip(0.01 * s / (1 + s.sqrt()));
    Stencil values;
    Stencil slopes = Stencil::Zero();
    Stencil by_shape = Stencil::Zero();
    for (Index k = 0; k < values.cols(); ++k) values.col(k) = s + static_cast<double>(k - 3) * step;
    profile.evaluate(settings, {values.size(), values.data(), slopes.data(),
                                leaf.shape >= 0 ? by_shape.data() : nullptr});
    terms.value.value = values.col(3);
    terms.slope = from_differences(slopes, step);
    if (leaf.shape >= 0) terms.by_shape = from_differences(by_shape, step);
  }
  terms.value.first = -terms.slope.value / 2;
  terms.value.second = -terms.slope.first / 2;
  return terms;
}

/// The two passes of tile_program.hpp, over one strip.
class JetPass {
 public:
  JetPass(const TileProgram& kernel, Probes a, Probes b, bool differentiates)
      : kernel_(kernel),
        program_(kernel.program()),
        a_(a),
        b_(b),
        with_higher_(differentiates || b.tangents != nullptr),
        values_(program_.nodes.size()),
        parts_(program_.leaves.size()) {}

  /// visit(first row, rows, column), with this at each strip in turn.
  void over_strips(const auto& visit) {
    for (Index j = 0; j < b_.count; ++j) {
      for (Index i = 0; i < a_.count; i += lane_padding) {
        row_ = a_.first + i;
        column_ = b_.first + j;
        visit(i, std::min(lane_padding, a_.count - i), j);
      }
    }
  }

  const Strip& covariance(const PairJet& jet) const {
    return b_.tangents != nullptr ? jet.both : jet.left;
  }

  const PairJet& forward(Index index) {
    const Node& node = program_.nodes[index];
    PairJet& out = values_[index] = {};
    if (node.leaf >= 0) {
      const Leaf& leaf = program_.leaves[node.leaf];
      for (std::size_t k = 0; k < count_parts(leaf); ++k) {
        Part& part = parts_[node.leaf].at(k);
        part.s = pair(leaf, 0, leaf.count, 0, k);
        part.terms = expand_profile(leaf, kernel_.profile(node.leaf), part.s.value, with_higher_);
        out.add(part.terms.value.of(part.s), k == 0 ? 1 : -1);
      }
    } else if (node.kind == Expression::Kind::sum) {
      for (const Index child : node.children) out.add(forward(child));
    } else {
      out.value.setConstant(node.children.empty() ? node.factor : 1);
      for (const Index child : node.children) out = out * forward(child);
    }
    return out;
  }

  /// give(parameter, a part of the derivative)
  void reverse(Index index, const PairJet& weight, const Wanted& wanted, const auto& give) const {
    const Node& node = program_.nodes[index];
    if (node.leaf >= 0) return differentiate_term(index, weight, wanted, give);
    for (const Index child : node.children) {
      PairJet handed = weight;
      for (const Index other : node.children) {
        if (other != child && node.kind == Expression::Kind::product)
          handed = handed * values_[other];
      }
      reverse(child, handed, wanted, give);
    }
  }

 private:
  struct Part {
    PairJet s;
    ProfileTerms terms;
  };

  /// An anchored term is less its values with b at 0, and with a at 0. No slope sees a white one.
  static std::size_t count_parts(const Leaf& leaf) {
    return leaf.family->is_white ? 0 : leaf.family->is_anchored ? 3 : 1;
  }

  void differentiate_term(Index index, const PairJet& weight, const Wanted& wanted,
                          const auto& give) const {
    const Index term = program_.nodes[index].leaf;
    const Leaf& leaf = program_.leaves[term];
    if (wanted[leaf.sd]) give(leaf.sd, 2 * covariance(weight * values_[index]));
    for (std::size_t k = 0; k < count_parts(leaf); ++k) {
      const auto& [s, terms] = parts_[term].at(k);
      const double sign = k == 0 ? 1 : -1;
      if (leaf.shape >= 0 && wanted[leaf.shape])
        give(leaf.shape, sign * covariance(weight * terms.by_shape.of(s)));
      const PairJet slope = weight * terms.slope.of(s);
      for (const Axis& axis : leaf.axes) {
        if (axis.length >= 0 && wanted[axis.length])
          give(axis.length, sign * covariance(slope * pair(leaf, axis.first, axis.count, 0, k)));
      }
      for (const Tangent& moved : leaf.tangents) {
        if (!wanted[moved.parameter]) continue;
        const PairJet drift = pair(leaf, moved.first, moved.count, moved.stored - moved.first, k);
        give(moved.parameter, -sign * covariance(slope * drift));
      }
    }
  }

  /// Some coordinates' part of s. With an `offset`, half its derivative as they move at the
  /// speeds that are stored so much farther on.
  PairJet pair(const Leaf& leaf, Index first, Index count, Index offset, std::size_t part) const {
    const double with_a = part == 2 ? 0 : 1;
    const double with_b = part == 1 ? 0 : 1;
    const auto of_a = [&](const Points* points, Index c) -> Strip {
      return with_a * Strip::Map(points->data() + c * points->stride() + row_);
    };
    const auto of_b = [&](const Points* points, Index c) {
      return points != nullptr ? with_b * points->data()[c * points->stride() + column_] : 0;
    };
    PairJet s;
    for (Index c = leaf.first + first; c < leaf.first + first + count; ++c) {
      const double weight = kernel_.scales()[c] * kernel_.scales()[c];
      const Strip u = of_a(&a_.points, c);
      const Strip du = weight * of_a(a_.tangents, c);
      const double v = of_b(&b_.points, c);
      const double dv = of_b(b_.tangents, c);
      const Index e = c + offset;
      if (leaf.family->profile.metric == Metric::product) {
        const auto times = [](const Strip& a, const Strip& da, double b, double db) {
          return PairJet{b * a, b * da, db * a, db * da};
        };
        s.add(times(weight * u, du, of_b(&b_.points, e), of_b(b_.tangents, e)),
              offset == 0 ? 1 : 0.5);
        if (offset != 0) s.add(times(of_a(&a_.points, e), of_a(a_.tangents, e), v, dv), weight / 2);
      } else if (offset == 0) {
        s.value += weight * (u - v).square();
        s.left += 2 * (u - v) * du;
        if (dv == 0) continue;
        s.right -= 2 * weight * dv * (u - v);
        s.both -= 2 * dv * du;
      } else {
        s.add(PairJet{weight * (u - v), du, Strip::Constant(-weight * dv)} *
              PairJet{of_a(&a_.points, e) - of_b(&b_.points, e), of_a(a_.tangents, e),
                      Strip::Constant(-of_b(b_.tangents, e))});
      }
    }
    return s;
  }

  const TileProgram& kernel_;
  const Program& program_;
  Probes a_;
  Probes b_;
  bool with_higher_;
  Index row_ = 0;
  Index column_ = 0;
  std::vector<PairJet> values_;             ///< Of each node.
  std::vector<std::array<Part, 3>> parts_;  ///< Of each leaf.
};

}  // namespace

SlopePoints::SlopePoints(const TileProgram& kernel, const Matrix& x, const Matrix& direction)
    : points(kernel.embed(x, Role::function)),
      tangents(Points::tangent(kernel.program(), kernel.theta(), x, direction)) {
  const std::vector<Leaf>& leaves = kernel.program().leaves;
  if (std::ranges::all_of(leaves, [](const Leaf& leaf) { return leaf.tangents.empty(); })) return;
  // How a parameter moves the points changes along the direction too.
  const Matrix turned = central_slopes(kernel, x, direction, [&](const Matrix& at) -> Matrix {
    return kernel.embed(at, Role::function).values();
  });
  for (const Leaf& leaf : leaves) {
    const Index stored = leaf.width() - leaf.count;
    tangents.values().middleCols(leaf.first + leaf.count, stored) =
        turned.middleCols(leaf.first + leaf.count, stored);
  }
}

Matrix central_slopes(const TileProgram& kernel, const Matrix& x, const Matrix& direction,
                      const std::function<Matrix(const Matrix&)>& function) {
  const Points tangents = Points::tangent(kernel.program(), kernel.theta(), x, direction);
  Vector scales = kernel.scales();
  for (const Leaf& leaf : kernel.program().leaves) {
    // However long its length, a warped input stays where it has a logarithm.
    for (const Axis& axis : leaf.axes) {
      double& scale = scales[leaf.first + axis.first];
      if (axis.warp) scale = std::max(scale, 1.0);
    }
  }
  const Eigen::ArrayXd speeds = (tangents.values() * scales.asDiagonal()).rowwise().norm();
  const Vector steps = (speeds > 0).select(1e-5 / speeds, 1);
  const Matrix move = steps.asDiagonal() * direction;
  return (2 * steps).cwiseInverse().asDiagonal() * (function(x + move) - function(x - move));
}

void fill_slope_block(const TileProgram& kernel, Probes slopes, Probes others, View out,
                      Index node) {
  JetPass pass(kernel, slopes, others, false);
  pass.over_strips([&](Index row, Index rows, Index column) {
    out.col(column).segment(row, rows) =
        pass.covariance(pass.forward(node < 0 ? kernel.program().root() : node)).head(rows);
  });
}

void differentiate_slope_block(const TileProgram& kernel, const Wanted& wanted, Probes slopes,
                               Probes others, const SlopeSink& sink) {
  JetPass pass(kernel, slopes, others, true);
  pass.over_strips([&](Index row, Index rows, Index column) {
    pass.forward(kernel.program().root());
    pass.reverse(kernel.program().root(), {Strip::Ones()}, wanted,
                 [&](Index parameter, const Strip& derivative) {
                   sink(parameter, row, column, Vector::Map(derivative.data(), rows));
                 });
  });
}

}  // namespace kriga

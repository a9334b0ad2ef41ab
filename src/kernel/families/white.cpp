// category's profile on the row's number. A value of the function has NaN, which equals nothing.
#include "kernel/families/table.hpp"

namespace kriga::families {
namespace {

struct RowNumbers final : Embedding {
  void apply(const Leaf&, const Vector&, const ConstView&, Role role, View u) const override {
    for (Index i = 0; i < u.rows(); ++i) {
      u(i, 0) = role == Role::observation ? static_cast<double>(i) : std::nan("");
    }
  }
};

void number_rows(Term&, Leaf& leaf, const Matrix&, Binding) {
  leaf.embedding = std::make_shared<const RowNumbers>();
  leaf.count = 1;
}

}  // namespace

Family white() {
  return {.name = "white",
          .keywords = {noise_keyword},
          .is_white = true,
          .embed = number_rows,
          .profile = category().profile,
          .state_space = bias().state_space};
}

}  // namespace kriga::families

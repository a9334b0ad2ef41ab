// category's profile on the row's number, or for `shared` on some columns. A value of the function
// has NaN, which equals nothing.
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

struct Sites final : Embedding {
  void apply(const Leaf& leaf, const Vector& theta, const ConstView& x, Role role,
             View u) const override {
    role == Role::observation ? Embedding::apply(leaf, theta, x, role, u)
                              : void(u.setConstant(std::nan("")));
  }
  void differentiate(const Leaf&, const Vector&, const Matrix&, const Matrix&,
                     View du) const override {
    du.setZero();
  }
};

}  // namespace

Family shared() {
  return {.name = "shared",
          .keywords = {noise_keyword},
          .is_white = true,
          .is_shared = true,
          .embed = [](Term&, Leaf& leaf, const Matrix&,
                      Binding) { leaf.embedding = std::make_shared<const Sites>(); },
          .profile = category().profile};
}

Family white() {
  return {.name = "white",
          .keywords = {noise_keyword},
          .is_white = true,
          .embed = number_rows,
          .profile = category().profile,
          .state_space = bias().state_space};
}

}  // namespace kriga::families

// Matrices that either side of the library's boundary allocates are used and freed by the other.
#include <iostream>
#include <kriga/kriga.hpp>

int main() {
  const kriga::Vector x = kriga::Vector::LinSpaced(51, 0, 5);
  const kriga::Vector y = x.array().sin();
  const kriga::GP gp{.kernel = "matern52", .noise = 0.01};
  gp.fit(x, y).save("model.kriga");

  const kriga::Posterior posterior = kriga::load("model.kriga");
  const kriga::Vector between = x.head(50).array() + 0.05;
  const kriga::Vector error = posterior.predict(between).mean.array() - between.array().sin();
  std::cout << error.cwiseAbs().maxCoeff() << '\n';

  try {
    gp.condition(x, between);
  } catch (const kriga::DataError&) {
    std::cout << "refused\n";
  }
}

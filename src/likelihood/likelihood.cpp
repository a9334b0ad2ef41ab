#include "likelihood/likelihood.hpp"

#include "data/names.hpp"

namespace kriga {

const Likelihood& likelihood_named(std::string_view name) {
  static const std::vector<const Likelihood*> all = {&gaussian_likelihood(), &student_likelihood(),
                                                     &binomial_likelihood(), &poisson_likelihood(),
                                                     &negative_binomial_likelihood()};
  static const std::vector<std::string> names = [] {
    std::vector<std::string> own;
    for (const Likelihood* one : all) own.emplace_back(one->traits.name);
    own.emplace_back("categorical");
    return own;
  }();
  const std::size_t position = choose("likelihood", name, names);
  return position < all.size() ? *all[position] : binomial_likelihood();
}

}  // namespace kriga

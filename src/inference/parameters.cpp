#include "inference/parameters.hpp"

namespace kriga {

std::vector<std::string> parameter_names(const Program& program, const Likelihood& likelihood) {
  std::vector<std::string> names;
  for (const Parameter& parameter : program.parameters) names.push_back(parameter.name);
  names.emplace_back("noise");
  if (const Keyword* shape = likelihood.traits.shape) names.emplace_back(shape->name);
  return names;
}

Vector theta_of(const Program& program, double noise, double shape) {
  Vector theta = Vector::Constant(program.parameter_count() + (shape > 0 ? 2 : 1), shape);
  theta.head(program.parameter_count() + 1) << program.given_values(), noise;
  return theta;
}

}  // namespace kriga

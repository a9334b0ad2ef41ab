#include "inference/parameters.hpp"

#include "kernel/white.hpp"

namespace kriga {
namespace {

constexpr Index likelihood_parameters = GaussianLikelihood::parameter_names.size();

}  // namespace

std::vector<std::string> parameter_names(const Program& program) {
  std::vector<std::string> names;
  for (const Parameter& parameter : program.parameters) names.push_back(parameter.name);
  for (const std::string_view name : GaussianLikelihood::parameter_names) names.emplace_back(name);
  return names;
}

Vector theta_of(const Program& program, double noise) {
  Vector theta(program.parameter_count() + likelihood_parameters);
  theta << program.given_values(), GaussianLikelihood(noise).parameters();
  return theta;
}

Vector kernel_values(const Vector& theta) {
  return theta.head(theta.size() - likelihood_parameters);
}

GaussianLikelihood likelihood_at(const Vector& theta) {
  return GaussianLikelihood(theta.tail(likelihood_parameters));
}

Vector with_likelihood(Vector theta, const GaussianLikelihood& likelihood) {
  theta.tail(likelihood_parameters) = likelihood.parameters();
  return theta;
}

Vector noise_variance_at(const std::shared_ptr<const Program>& program, const Vector& theta,
                         const Matrix& x) {
  return white_variance(TileProgram(program, theta), x).array() + likelihood_at(theta).variance();
}

}  // namespace kriga

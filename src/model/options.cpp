#include "kriga/options.hpp"

#include "data/names.hpp"
#include "kriga/execution.hpp"

namespace kriga {
namespace {

constexpr EnumNames<Objective, 4> objective_names{"objective", {"map", "ml", "loo", "kfold"}};
constexpr EnumNames<Transform, 5> transform_names{"transform",
                                                  {"auto", "none", "log", "sqrt", "logit"}};
constexpr EnumNames<NoiseForm, 3> noise_form_names{"noise", {"auto", "constant", "varying"}};
constexpr EnumNames<IntervalOf, 2> interval_names{"interval", {"observation", "function"}};
constexpr EnumNames<Joining, 3> joining_names{"joint", {"auto", "yes", "no"}};
constexpr EnumNames<Device, 3> device_names{"device", {"auto", "cpu", "cuda"}};

}  // namespace

Objective parse_objective(std::string_view name) { return objective_names.parse(name); }
Transform parse_transform(std::string_view name) { return transform_names.parse(name); }
NoiseForm parse_noise_form(std::string_view name) { return noise_form_names.parse(name); }
IntervalOf parse_interval(std::string_view name) { return interval_names.parse(name); }
Joining parse_joining(std::string_view name) { return joining_names.parse(name); }
Device parse_device(std::string_view name) {
  return name == "gpu" ? Device::cuda : device_names.parse(name);
}

std::string_view name_of(Joining joining) { return joining_names[joining]; }
std::string_view name_of(Objective objective) { return objective_names[objective]; }
std::string_view name_of(Transform transform) { return transform_names[transform]; }
std::string_view name_of(NoiseForm form) { return noise_form_names[form]; }

}  // namespace kriga

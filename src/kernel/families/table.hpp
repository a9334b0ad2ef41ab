// The families, so that one may borrow another's profile, and all that they are written with.
#pragma once

#include <cmath>
#include <numbers>

#include "kernel/finite_features.hpp"
#include "kernel/random_function.hpp"
#include "kernel/state_space_form.hpp"
#include "numeric/random.hpp"

namespace kriga::families {

Family rbf(), matern12(), matern32(), matern52(), rq(), periodic(), linear(), polynomial(), bias(),
    white(), category(), features(), step(), wiener(), trend(), sho(), cosine(), coregion(),
    shared();

Family matern(), spherical();

/// A profile of the distance between points, with their lengths and any angles.
Family local(std::string_view name, const Profile& profile,
             const std::vector<Keyword>& shapes = {});

/// The axis of a term that takes no more than one column. Throws `FormulaError` otherwise.
Axis& only_axis(Leaf& leaf);

constexpr Keyword period_keyword{
    "period", spans, Keyword::Role::period, Keyword::Size::neighborhood, {.sd = HUGE_VAL}};

}  // namespace kriga::families

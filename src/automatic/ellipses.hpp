// A place is round unless the rows earn an ellipse. Two or three other numbers may
// earn one too, in place of a length each.
//
// No gradient leads from a circle to an angle. So the likelihood is expanded about a slight
// ellipse, and Newton's step is taken in the ellipse's logarithm, which is smooth there. That one
// evaluation says which way to start, and whether a climb is worth its cost.
#pragma once

#include "automatic/heat.hpp"

namespace kriga {

bool is_turned(const Trial& trial);

/// For each length and angle by which a kernel departs from one round structure.
double shape_penalty(const Program& program, const std::vector<Column>& columns);

/// Adds the best trial with ellipses, if they promise to pay; and if they do pay, the others too.
/// The trials must have been climbed on these rows. True if they have changed.
bool stretch(Heat& heat, const std::shared_ptr<const Dataset>& rows);

}  // namespace kriga

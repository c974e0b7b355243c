#pragma once

#include "explore/search.hpp"

namespace cordon::explore {

/// Returns the runs that never discharge an obligation and, if the models demand that acceptance stays reachable, the
/// states from which it is not. It also marks them in `graph`, which must have its edges. A violation in an incomplete
/// graph is also one of the whole machine.
std::vector<LivenessViolation> find_liveness_violations(Graph& graph);

}  // namespace cordon::explore

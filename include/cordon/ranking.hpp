#pragma once

// This header registers ranking functions for `cordon ensemble`.

#include <cordon/model.hpp>

namespace cordon {
using Run = Ensemble::value_type;
}

/// Registers `double function(cordon::Ensemble runs)` under its name; higher is better. Use it at global scope.
#define CORDON_RANKING(function)                                                   \
  static const ::cordon::detail::Registrar CORDON_JOIN(cordon_ranking_, __LINE__)( \
      {.ranking = {#function, [](::cordon::Ensemble runs) -> double { return function(runs); }}})

#pragma once

#include "value/json.hpp"

namespace cordon::view {

/// Returns a self-contained HTML page of the viewer, with `data` embedded in it.
std::string render_page(const Json& data);

}  // namespace cordon::view

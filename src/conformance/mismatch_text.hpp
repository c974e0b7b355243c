#pragma once

#include <string>
#include <vector>

namespace cordon::conformance {

/// Returns "expected A or B, got C". Long texts are cut to the part around their first difference.
std::string format_mismatch(const std::vector<std::string>& expected, const std::string& actual);

}  // namespace cordon::conformance

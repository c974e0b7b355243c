#pragma once

#include <functional>
#include <map>
#include <string>

namespace fuzz {

/// Returns the readers, keyed by the name of their directory in seeds/. Each parses any text and uses the result. It
/// returns false if it rejects the text as bad input. Any exception that it throws is a fault.
const std::map<std::string, std::function<bool(const std::string&)>>& get_readers();

}  // namespace fuzz

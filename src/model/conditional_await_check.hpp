#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"

namespace cordon::model {

/// Returns the offset in the C++ `code` of the first `co_await` in an operand that `?:`, `&&` or `||` may skip. GCC may
/// evaluate such a `co_await` when it should be skipped.
std::optional<std::size_t> find_conditional_await(std::string_view code);

/// Throws Error for a conditional `co_await` in `model_path`, its macros, or its headers other than system headers.
/// `flags` are the user's `-D` and `-I` options. If they do not suffice to preprocess the file, as may happen for a
/// prebuilt module, only the text of the file and of the headers that it includes by a relative path is checked.
void reject_conditional_awaits(const fs::path& model_path, const std::vector<std::string>& flags);

}  // namespace cordon::model

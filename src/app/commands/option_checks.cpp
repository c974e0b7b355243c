#include "app/commands/option_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::app {
void reject_options(std::initializer_list<std::pair<const char*, bool>> option_flags, std::string_view applicability) {
  for (const auto& [name, is_present] : option_flags) {
    if (is_present) throw Error(fmt::format("{} applies {}", name, applicability), "leave it out");
  }
}

std::string detect_output_format(const fs::path& output, const std::vector<std::string>& allowed_formats) {
  std::string extension = to_lowercase(output.extension().string());
  extension.erase(0, 1);
  if (!allowed_formats.empty() && !std::ranges::contains(allowed_formats, extension)) {
    throw Error(fmt::format("cannot tell what to write to '{}'", output.string()),
                "end its name with ." + join_strings(allowed_formats, ", ."));
  }
  return extension;
}

void require_outputs(std::span<const fs::path> outputs, const std::vector<std::string>& allowed_formats) {
  for (const fs::path& output : outputs) {
    detect_output_format(output, allowed_formats);
    require_writable(output);
  }
}

}  // namespace cordon::app

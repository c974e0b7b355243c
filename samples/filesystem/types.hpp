#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

enum class Error : std::uint8_t { None, Missing, Exists, NotFolder, IsFolder, NotEmpty, Invalid };

// Each path, with a file's text, or nothing for a directory.
using Listing = std::map<std::string, std::optional<std::string>>;

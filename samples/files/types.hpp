#pragma once

#include <cstdint>

enum class Access : std::uint8_t { Read, Write, Both };

struct Options {
  Access access = Access::Read;
  bool create = false;
  bool exclusive = false;
  bool truncate = false;
  bool append = false;
};

#pragma once

#include <cstdint>

enum class Lever : std::uint8_t { Off, Interval, On };

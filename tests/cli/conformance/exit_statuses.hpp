#pragma once

// The exit statuses of `run`.
inline constexpr int passed = 0;
inline constexpr int failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int incomplete = 3;

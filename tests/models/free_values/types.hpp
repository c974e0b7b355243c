#pragma once

#include <string>
#include <vector>

/// It has no ==, so a generated test must compare its fields.
struct Info {
  bool is_valid = false;
  std::string name;
  std::vector<double> weights;
};

#pragma once

#include <catch2/catch.hpp>

#include "support/error.hpp"

namespace unit {

/// Calls `function`, requires that it throw an Error, and returns that error's last diagnostic.
template <class Function>
cordon::Diagnostic catch_diagnostic(Function function) {
  try {
    function();
  } catch (const cordon::Error& error) {
    return error.diagnostics.back();
  }
  FAIL("no Error was thrown");
  return {};
}

}  // namespace unit

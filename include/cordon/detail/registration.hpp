#pragma once

// This header defines the list of what a module exports.

#include <cordon/abi/interface.hpp>
#include <utility>

namespace cordon::detail {

[[gnu::visibility("hidden")]] inline constinit const Registration* last_registered = nullptr;

/// Adds `content` to the module's list. The object must have static storage duration.
class Registrar {
 public:
  explicit Registrar(const Registration& content) : registration_(content) {
    registration_.previous = std::exchange(last_registered, &registration_);
  }
  Registrar(const Registrar&) = delete;
  Registrar& operator=(const Registrar&) = delete;

 private:
  Registration registration_;
};

}  // namespace cordon::detail

extern "C" [[gnu::used, gnu::visibility("default")]] inline const cordon::Registration* cordon_models_5() {
  return cordon::detail::last_registered;
}

#define CORDON_JOIN_TOKENS(a, b) a##b
#define CORDON_JOIN(a, b) CORDON_JOIN_TOKENS(a, b)

#include "model/crash_handler.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <csignal>
#include <cstring>
#include <utility>

#include "model/emergency_heap.hpp"
#include "model/write_protection.hpp"
#include "process/crash_recovery.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace cordon::model {
namespace {

/// Returns a predicate for a sentence whose subject is the code that failed.
std::string describe_crash(const CrashInfo& crash, double timeout_seconds) {
  switch (crash.kind) {
    case CrashInfo::Kind::Signal:
      // The overflow checks of a model execute an illegal instruction.
      if (crash.signal == SIGILL || crash.signal == SIGTRAP)
        return "overflowed a signed integer, or crashed at another trap";
      return fmt::format("crashed ({})", to_lowercase(strsignal(crash.signal)));
    case CrashInfo::Kind::Timeout:
      if (is_interrupted()) return "did not return before Ctrl-C";
      return fmt::format("does not return within RuleTimeout = {} s", timeout_seconds);
    case CrashInfo::Kind::Exit: return fmt::format("called {}({})", crash.function, crash.exit_status);
    case CrashInfo::Kind::Assertion:
      return fmt::format("failed the assertion '{}' at {}:{}", crash.condition, crash.file, crash.line);
    case CrashInfo::Kind::LibraryAssertion: {
      // This reduces "constexpr std::vector<T>::reference std::vector<T>::back() [with T = int]" to "back".
      const std::string_view function = crash.function;
      const std::string name = get_unqualified_name(function.substr(0, function.find('(')));
      return fmt::format("misused the standard library: {}() needs '{}'", name, crash.condition);
    }
  }
  std::unreachable();
}

/// Makes the process usable again after `crash`, and throws a ModelFailure that describes it.
[[noreturn, gnu::noinline]] void throw_crash_failure(const CrashInfo& crash, double timeout_seconds) {
  // The allocator may have detected a corrupt heap, and may still be locked.
  if (crash.is_in_c_library) {
    if (crash.kind == CrashInfo::Kind::Signal && crash.fault_address == nullptr) switch_to_emergency_heap();
    recovery::release_allocator_locks();
  }
  abandon_initialisers();
  if (const std::optional<std::string> variable = describe_protected_address(crash.fault_address)) {
    ModelFailure failure(fmt::format("wrote to {}, which is outside the state", *variable));
    failure.hint =
        "make the variable a field of a rule model, a local variable, or a 'static const' with an initialiser";
    throw failure;  // NOLINT(misc-throw-by-value-catch-by-reference)
  }
  throw ModelFailure(describe_crash(crash, timeout_seconds));
}

/// Converts the current exception to a ModelFailure, unless it is an Error.
[[noreturn, gnu::noinline]] void rethrow_as_failure() {
  abandon_initialisers();
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    // The probe throws std::bad_alloc again if the search has exhausted the memory. If half of the memory is free, then
    // the model's own allocation was too large.
    const PageAllocation memory_probe(get_available_memory() / 2);
    throw ModelFailure("ran out of memory");
  } catch (const std::exception& error) {
    throw ModelFailure(
        fmt::format("threw {}: {}", boost::core::demangle(typeid(error).name()), escape_unprintable(error.what())));
  } catch (...) {
    throw ModelFailure("threw something that is not a std::exception");
  }
}

template <class Operation>
void run_model_code(double timeout_seconds, const Operation& operation,
                    const volatile std::uint32_t* call_index = nullptr) {
  const auto convert_exceptions = [&] {
    try {
      operation();
    } catch (...) {
      rethrow_as_failure();
    }
  };
  const auto result = run_with_recovery_point(timeout_seconds, convert_exceptions, call_index);
  if (!result) [[unlikely]] {
    throw_crash_failure(result.error(), timeout_seconds);
  }
}

/// Forwards to an instance of `model_`, which it creates on first use and again after each failure.
class CrashSafeModelInstance final : public ModelInstance {
 public:
  CrashSafeModelInstance(const Model& model, double timeout_seconds)
      : model_(model), timeout_seconds_(timeout_seconds) {}

  void append_initial_state(Buffer<char>& state) override {
    run_protected([&] { instance_->append_initial_state(state); });
  }
  ModelEvaluation fire_calls(Bytes state, std::span<const CallBatch> calls, OutcomeCollector& outcomes) override {
    ModelEvaluation evaluation;
    // The result is constructed in place, since copying fields that were just written would stall store forwarding.
    run_protected([&] { new (&evaluation) ModelEvaluation(instance_->fire_calls(state, calls, outcomes)); },
                  &outcomes.current_call_index);
    return evaluation;
  }
  void append_domains(Bytes state, std::uint32_t rule, Buffer<char>& values) override {
    run_protected([&] { instance_->append_domains(state, rule, values); });
  }
  void read_property(Bytes state, std::uint32_t property, Buffer<char>& value) override {
    run_protected([&] { instance_->read_property(state, property, value); });
  }
  void canonicalize_state(Bytes state, Buffer<char>& canonical) override {
    run_protected([&] { instance_->canonicalize_state(state, canonical); });
  }
  void explain_disabled(Bytes state, const CallBatch& call, Buffer<char>& reason) override {
    run_protected([&] { instance_->explain_disabled(state, call, reason); });
  }

 private:
  /// The timeout restarts whenever `*call_index` changes, so it applies to each call of a batch.
  template <class Operation>
  void run_protected(const Operation& operation, const volatile std::uint32_t* call_index = nullptr) {
    const auto run_on_instance = [&] {
      if (!instance_) instance_.reset(model_.create_instance(timeout_seconds_));
      operation();
    };
    try {
      run_model_code(timeout_seconds_, run_on_instance, call_index);
    } catch (const ModelFailure&) {
      // The instance may be too corrupt to destroy, so it is leaked.
      std::ignore = instance_.release();
      throw;
    }
  }

  const Model& model_;
  double timeout_seconds_;
  std::unique_ptr<ModelInstance> instance_;
};

}  // namespace

void run_with_crash_recovery(double timeout_seconds, std::function_ref<void()> operation) {
  run_model_code(timeout_seconds, operation);
}

ModelInstance* create_crash_safe_instance(const Model& model, double timeout_seconds) {
  return new CrashSafeModelInstance(model, timeout_seconds);
}

}  // namespace cordon::model

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>

#include <boost/core/demangle.hpp>
#include <cfenv>
#include <cordon/abi/driver.hpp>

#include "run/adapters/adapter_factory.hpp"
#include "run/adapters/module_imports.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/packing.hpp"

namespace cordon::run {
namespace {

using conformance::ConformanceFailure;
/// Appends the names of all direct and indirect bases of `type`, which it reads from the Itanium ABI's type
/// information.
void append_base_class_names(const std::type_info& type, Row& names) {
  const auto append_base = [&](const std::type_info& base) {
    names.push_back(Value::make_string(boost::core::demangle(base.name())));
    append_base_class_names(base, names);
  };
  if (const auto* single_inheritance = dynamic_cast<const abi::__si_class_type_info*>(&type))
    append_base(*single_inheritance->__base_type);
  if (const auto* multiple_inheritance = dynamic_cast<const abi::__vmi_class_type_info*>(&type)) {
    for (const auto& base : std::span(+multiple_inheritance->__base_info, multiple_inheritance->__base_count))
      append_base(*base.__base_type);
  }
}

/// Returns the exception that is being handled as a Thrown value. Throws a ConformanceFailure if it is the glue's own.
Value describe_current_exception() {
  const std::type_info& type = *abi::__cxa_current_exception_type();
  Value thrown{
      .kind = Value::Kind::Thrown, .text = boost::core::demangle(type.name()), .items = {Value::make_string("")}};
  append_base_class_names(type, thrown.items);
  try {
    throw;
  } catch (const Driver::ConversionError& conversion_error) {
    throw ConformanceFailure(escape_unprintable(conversion_error.message));
  } catch (const std::exception& error) {
    thrown.items[0].text = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message
  }
  return thrown;
}

std::size_t count_loaded_libraries() {
  std::size_t count = 0;
  const auto increment_count = [](dl_phdr_info* /*library*/, std::size_t /*size*/, void* counter) {
    ++*static_cast<std::size_t*>(counter);
    return 0;
  };
  dl_iterate_phdr(increment_count, &count);
  return count;
}

/// Returns the number of threads plus a constant, or 0 if that is unknown.
nlink_t count_threads() {
  struct stat tasks{};
  return stat("/proc/self/task", &tasks) == 0 ? tasks.st_nlink : 0;
}

/// Converts a message of `dlerror` to an Error.
Error make_load_error(const std::string& message) {
  constexpr std::string_view symbol_prefix = "undefined symbol: ";
  const std::size_t prefix_index = message.find(symbol_prefix);
  if (prefix_index == std::string::npos) return Error("cannot load the adapter: " + message);
  const std::string symbol = boost::core::demangle(message.c_str() + prefix_index + symbol_prefix.size());
  return Error(fmt::format("the adapter needs '{}', which nothing defines", symbol),
               "name its file in the switch Sources, or its library in Libraries");
}

class NativeAdapter final : public conformance::SystemUnderTest {
 public:
  NativeAdapter(const conformance::AdapterInterface& adapter_interface, fs::path module_path)
      : adapter_interface_(adapter_interface), module_path_(std::move(module_path)) {}

  bool accepts_packed_calls() const override { return true; }

  void begin_test(const std::string& /*test_name*/) override {
    library_ = dlopen(module_path_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) throw make_load_error(dlerror());
    const auto entry = reinterpret_cast<Driver* (*)()>(dlsym(library_, driver_entry_symbol));
    find_failed_assertion_ = reinterpret_cast<const char* (*)()>(dlsym(library_, assertion_entry_symbol));
    if (entry == nullptr || find_failed_assertion_ == nullptr)
      throw Error(fmt::format("'{}' holds no glue for this version of Cordon", module_path_.string()),
                  "build it from what 'cordon glue' writes");
    // The initialisers of any other library that was loaded have run too.
    if (!is_stateless_)
      is_stateless_ =
          count_loaded_libraries() == initial_library_count_ + 1 && has_only_stateless_imports(module_path_, library_);
    check_assertions();
    call_or_fail("the adapter's constructor", [&] { driver_ = entry(); });
    if (const std::optional<double> tolerance = adapter_interface_.adapter_config.tolerance)
      driver_->max_rounding_error = *tolerance;
  }

  Isolation end_test() override {
    call_or_fail("the adapter's destructor", [&] { delete std::exchange(driver_, nullptr); });
    find_failed_assertion_ = nullptr;
    // A thread that is still running would crash if its code were unloaded.
    if (library_ == nullptr || initial_thread_count_ == 0 || count_threads() != initial_thread_count_)
      return Isolation::None;
    dlclose(std::exchange(library_, nullptr));
    std::fesetenv(FE_DFL_ENV);  // A module can change the rounding mode without calling any function.
    const bool is_clean = is_stateless_.value_or(false) && count_loaded_libraries() == initial_library_count_;
    return is_clean ? Isolation::Reloaded : Isolation::None;
  }

  const Row* invoke_method(const Call& call) override {
    const Action& method = *call.method;
    response_.clear();
    bool has_method = false;
    try {
      has_method = driver_->call_method(method.id, call.inputs.data(), response_);
    } catch (...) {
      check_assertions();
      slots_ = Row(method.get_slot_count());
      slots_.back() = describe_current_exception();
      return &slots_;
    }
    check_assertions();
    if (!has_method) {
      throw Error(method.location, fmt::format("the adapter has no method that fits '{}'", method.format_declaration()),
                  "add a public one that takes the model's types, or mock it with --mock " + method.name);
    }
    if (call.expected_response == to_bytes(response_)) return nullptr;
    slots_ = Row(method.get_slot_count());
    Bytes bytes = to_bytes(response_);
    for (std::size_t i = 0; i < method.parameters.size(); ++i) {
      if (method.parameters[i].is_output())
        slots_[method.get_output_slot(i)] = unpack_value(bytes, *method.parameters[i].type);
    }
    if (method.has_result) slots_.back() = unpack_value(bytes, *method.result_type);
    return &slots_;
  }

  std::optional<Label> poll_event(std::uint64_t timeout_ms) override {
    response_.clear();
    int id = Driver::no_event;
    call_or_fail("reading an event", [&] { id = driver_->poll_event(static_cast<long long>(timeout_ms), response_); });
    if (id == Driver::no_event) return {};
    const Action& method = adapter_interface_.methods[id];
    Label label{&method, Row(method.get_slot_count())};
    Bytes bytes = to_bytes(response_);
    for (std::size_t i = 0; i < method.parameters.size(); ++i)
      label.slots[method.get_event_slot(i)] = unpack_value(bytes, *method.parameters[i].type);
    return label;
  }

  std::string format_concrete_value(std::uint32_t handle_number) override {
    response_.clear();
    driver_->format_handle(handle_number, response_);
    return std::string(to_bytes(response_));
  }

 private:
  /// Throws a ConformanceFailure for the first failed assertion of a test framework in the module, once.
  void check_assertions() {
    const char* const text = find_failed_assertion_ == nullptr ? nullptr : find_failed_assertion_();
    if (text == nullptr) return;
    find_failed_assertion_ = nullptr;
    throw ConformanceFailure("an assertion failed at " +
                             join_strings(split_string(text, "\n"), " ", escape_unprintable));
  }

  /// Calls `function`, and turns a failed assertion or an exception into a ConformanceFailure. The latter names
  /// `operation`.
  void call_or_fail(const char* operation, std::function_ref<void()> function) {
    try {
      function();
    } catch (...) {
      check_assertions();
      const Value thrown = describe_current_exception();
      throw ConformanceFailure(
          fmt::format("{} threw {}: {}", operation, thrown.text, escape_unprintable(thrown.items[0].text)));
    }
    check_assertions();
  }

  const conformance::AdapterInterface& adapter_interface_;
  fs::path module_path_;
  std::size_t initial_library_count_ = count_loaded_libraries();
  std::optional<bool> is_stateless_;  ///< It says whether the module is unable to change the state of the process.
  const char* (*find_failed_assertion_)() = nullptr;
  void* library_ = nullptr;
  nlink_t initial_thread_count_ = count_threads();
  Driver* driver_ = nullptr;
  Buffer<char> response_;
  Row slots_;
};

}  // namespace

std::unique_ptr<conformance::SystemUnderTest> make_native_adapter(
    const conformance::AdapterInterface& adapter_interface, fs::path module_path) {
  return std::make_unique<NativeAdapter>(adapter_interface, std::move(module_path));
}

}  // namespace cordon::run

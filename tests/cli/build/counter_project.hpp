#pragma once

#include "harness/harness.hpp"

namespace harness {

/// A project whose model counts modulo 3. Its adapter calls three C functions, so that a test can replace the system
/// without a new compile of the model or the glue.
class CounterProject : public TemporaryDirectory {
 public:
  CounterProject() {
    write_file("model.cpp", R"code(#include <cordon/model.hpp>
      struct Counter {
        int count = 0;
        int Increment() { return count = (count + 1) % 3; }
        int GetCount() const { return count; }
      };
      CORDON_FIELDS(Counter, count);
      CORDON_MODEL(Counter, cordon::rule<&Counter::Increment>("Increment()"),
                   cordon::observe<&Counter::GetCount>("GetCount"));)code");
    write_file("adapter.hpp", R"(extern "C" { void visit(const char* phase); int next(int count); }
      struct Adapter {
        Adapter() { visit("constructor"); }
        ~Adapter() { visit("destructor"); }
        int Increment() { visit("call"); return count = next(count); }
        int GetCount() const { visit("observer"); return count; }
        int count = 0;
      };)");
    write_file("main.cord", "config Main { action all Adapter; } machine Program() : Main { construct model program }");
  }

  /// Returns the summary of `cordon run` with `arguments`, which must end with `expected_status`.
  Json run_tests(Arguments arguments, int expected_status) const {
    arguments.insert(arguments.begin(), {"run", path, "Program", "--no-shrink"});
    return run_and_read_summary(std::move(arguments), expected_status);
  }
};

}  // namespace harness

// Runs RapidCheck's stateful testing with the same models, systems, domains and observer as Cordon.
// It prints the step count up to the first failure (or the total), and the length of the shrunk counterexample.
// The environment variable RC_PARAMS sets the seed and the number of tests.
// Usage: rapidcheck tree|queue|table

#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <iostream>

#include "adapter.hpp"
#include "models.hpp"

namespace {

long step_count = 0;
long run_step_count = 0;
long counterexample_length = 0;

/// Calls the same method on the model and on the system. Each argument is in the range [0, Limit).
template <class Model, class System, auto ModelMethod, auto SystemMethod, int... Limit>
struct MethodCommand : rc::state::Command<Model, System> {
  std::array<int, sizeof...(Limit)> arguments{*rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, Limit))...};

  template <class Object>
  auto call_method(auto method, Object& object) const {
    return std::apply([&](auto... argument) { return (object.*method)(argument...); }, arguments);
  }

  void checkPreconditions(const Model& model) const override {
    if constexpr (std::is_same_v<decltype(ModelMethod), decltype(&QueueModel::Pop)>) RC_PRE(model.HasItems());
  }
  void apply(Model& model) const override { call_method(ModelMethod, model); }
  void run(const Model& initial_model, System& system) const override {
    step_count += counterexample_length == 0 ? 1 : 0;
    ++run_step_count;
    Model model = initial_model;
    bool results_match = true;
    if constexpr (std::is_void_v<decltype(call_method(ModelMethod, model))>) {
      call_method(ModelMethod, model);
      call_method(SystemMethod, system);
    } else {
      results_match = call_method(ModelMethod, model) == call_method(SystemMethod, system);
    }
    if (results_match && model.Count() == system.Count()) return;
    counterexample_length = run_step_count;
    RC_FAIL("the system's result or Count() differs from the model's");
  }
};

template <class Model, class System, class... Command>
void check_conformance() {
  rc::check([] {
    System system;
    run_step_count = 0;
    rc::state::check(Model(), system, rc::state::gen::execOneOfWithArgs<Command...>());
  });
}

}  // namespace

#define CALL(System, method, ...) \
  MethodCommand<System##Model, System, &System##Model::method, &System::method __VA_OPT__(, ) __VA_ARGS__>

int main(int argc, char** argv) {
  const std::string_view system = argc > 1 ? argv[1] : "";
  if (system == "tree") check_conformance<TreeModel, Tree, CALL(Tree, Add, 10), CALL(Tree, Remove, 10)>();
  if (system == "queue")
    check_conformance<QueueModel, Queue, CALL(Queue, Push, 4), CALL(Queue, Pop), CALL(Queue, Clear)>();
  if (system == "table")
    check_conformance<TableModel, Table, CALL(Table, Put, 24, 2), CALL(Table, Erase, 24), CALL(Table, Get, 24)>();
  std::cout << step_count << ' ' << counterexample_length << '\n';
}

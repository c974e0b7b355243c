#include "slice/slicer.hpp"

#include <catch2/catch.hpp>

#include "slice/product/product_successor_generator.hpp"

using namespace cordon;

namespace {

using Texts = std::set<std::string>;

/// Slices behaviours over a script that has no model.
class SlicerFixture {
 public:
  /// Returns the accepted traces of `text` that have up to four steps, with spaces between their labels.
  Texts collect_accepted_traces(const std::string& text) {
    slice::Slicer slicer = make_slicer(text);
    slice::ProductSuccessorGenerator generator(slicer);
    std::vector<std::pair<State, std::string>> level;
    for (State& state : generator.compute_start_states(slicer.lower_behaviour(slicer.root), ""))
      level.emplace_back(std::move(state), "");
    Texts traces;
    for (int depth = 0; depth <= 4; ++depth) {
      for (const auto& [state, trace] : std::exchange(level, {})) {
        Successors successors;
        if (generator.expand_state(state.to_view(), successors).is_accepting) traces.insert(trace);
        for (const Successor& step : successors.steps)
          level.emplace_back(copy_state(successors.get_target(step, state.to_view())),
                             trace + (depth == 0 ? "" : " ") + slicer.labels[step.label].name);
      }
    }
    return traces;
  }

  slice::Slicer make_slicer(const std::string& text, bool preserves_locations = false) {
    return {script, *script.get_machine(text).behaviour, {}, {}, preserves_locations};
  }

  static dsl::ParsedScript parse_config() {
    dsl::ParsedScript syntax;
    syntax.add_source(
        {"a.cord", "config Main { action void T.A(); action void T.B(); action void T.F(int x) where x in {1, 2}; }"});
    return syntax;
  }

  Warnings warnings{[](const Diagnostic& /*warning*/) {}};
  dsl::Script script{parse_config(), {}, warnings};
};

}  // namespace

TEST_CASE_METHOD(SlicerFixture, "each operator has the traces of its definition") {
  const auto [text, expected] = GENERATE(table<std::string, Texts>({
      {"A; B?", Texts{"A()", "A() B()"}},
      {"(A; B)*", Texts{"", "A() B()", "A() B() A() B()"}},
      {"A{2,3}", Texts{"A() A()", "A() A() A()"}},
      {"(A?){2}", Texts{"", "A()", "A() A()"}},
      {"(A; A) & B", Texts{"A() A() B()", "B() A() A()"}},
      {"A; A ||| B", Texts{"A() A() B()", "A() B() A()", "B() A() A()"}},
      {"A; B |?| B; F(1)", Texts{"A() B() F(1)"}},
      {"(A | B)* || A; _", Texts{"A() A()", "A() B()"}},
      {"F({1..3}) || !F(2)", Texts{"F(1)", "F(3)"}},
      {"bind F(2) in F; A", Texts{"F(2) A()"}},
      {"let int x where x in {1, 2} in F(x); F(x + 1)", Texts{"F(1) F(2)", "F(2) F(3)"}},
      {"(let int x where (. x > 1 .) in F(x); F(x)) || F({1, 2}){2}", Texts{"F(2) F(2)"}},
      {"A; (. false .): B | B", Texts{"B()"}},
      {"construct parameter expansion for F; A", Texts{"F(1) A()", "F(2) A()"}},
  }));
  INFO(text);
  CHECK(collect_accepted_traces(text) == expected);
}

TEST_CASE_METHOD(SlicerFixture, "equivalent behaviours are one term") {
  slice::Slicer slicer = make_slicer("A");
  const auto lower_text = [&](const std::string& text) {
    return slicer.lower_behaviour(*script.get_machine(text).behaviour);
  };
  CHECK(lower_text("A | (B | A)") == lower_text("B | A"));
  CHECK(lower_text("(A; B); A") == lower_text("A; (B; A)"));
  CHECK(lower_text("A{1}; ()") == lower_text("A"));
  CHECK(lower_text("let int x in A") == lower_text("A"));
  CHECK(lower_text("A{0}") == slicer.terms.get_epsilon());
  CHECK(lower_text("A; B") != lower_text("B; A"));
  CHECK(lower_text("A | B") != lower_text("A & B"));
}

TEST_CASE_METHOD(SlicerFixture, "a rejected step is explained at the part of the scenario that rejects it") {
  const auto [text, step, column, message] = GENERATE(table<std::string, std::string, std::size_t, std::string>({
      {"(F(1); A)", "B", 2, "the scenario expects F(1)"},
      {"A* || ()", "A", 4, "the scenario on the right of this has ended"},
      {"bind F(1) in F", "F(2)", 6, "it does not match this 'bind'"},
      {"construct parameter expansion for F", "F(3)", 82, "3 is not in the domain of x"},
  }));
  INFO(text);
  slice::Slicer slicer = make_slicer(text, true);
  slice::ProductSuccessorGenerator generator(slicer);
  const State start = generator.compute_start_states(slicer.lower_behaviour(slicer.root), "").front();
  const std::vector<slice::RejectionReason> reasons =
      generator.explain_rejection(start.to_view(), script.parse_trace(step)[0][0]);
  REQUIRE(reasons.size() == 1);
  CHECK(reasons[0].message == message);
  CHECK(reasons[0].location.resolve().column == column);
}

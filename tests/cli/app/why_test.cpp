#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("why names the first step that is rejected, and the cause") {
  struct Case {
    std::string project, machine, trace, step, cause;
  };
  const Case test_case = GENERATE(values<Case>({
      {get_sample_path("bst"), "JoinedBSTModelProgram", "Add(-1); Add(5)", "step 2",
       "bst.cord:30:14: the scenario expects Add(-2)"},
      {get_sample_path("bst"), "JoinedBSTModelProgram", "Add(-1); Add(-2); Add(7)", "step 3",
       "7 is not in the domain of x"},
      {get_sample_path("bst"), "BSTModelProgram", "Add(1)/false", "step 1", "the model answers Add(1)/true"},
      {get_sample_path("bst"), "AddTwice", "Add(0); Add(1)", "step 2",
       "the step would be Add(1)/true, and the scenario expects Add(_)/false"},
      {get_sample_path("bst"), "AddTwice", "Add(0); Add(0); Add(0)", "step 3",
       "the scenario on the left of this has ended"},
      {get_sample_path("bst"), "Keys0To2", "Remove(3)", "step 1", "does not match this 'bind'"},
      {get_model_path("parity"), "!A(1)", "A(1)", "step 1", "the scenario rules it out"},
      {get_model_path("parity"), "let int v in A/v; A(v)", "call A(1); return A/1; A(0)", "step 2",
       "the scenario expects A(1)"},
      {get_model_path("two"), "Counter", "Dec", "step 1", "the guard 'Positive' is false"},
      {get_model_path("two"), "Counter", "Toggle", "step 1", "no rule"},
      {get_model_path("two"), "{. limit = 1; .}: Counter", "Inc; Inc", "step 2", "the filter 'Small'"},
      {get_model_path("two"), "Full", "Inc; Jump(1)", "step 2", "cordon::disabled()"},
      {get_model_path("two"), "Full", "Inc; Jump(4)", "step 2", "the rule's domain for to, which is {0, 1}"},
      {get_model_path("two"), "construct accepting paths for Inc; (Dec | Inc) || Counter", "Inc; Inc", "step 2",
       "this construct leaves it out"},
      {get_model_path("parity"), "(let int r where (. r > 0 .) in A/r) || Program", "A(0)", "step 1",
       "this condition does not hold"},
  }));
  const CommandResult result = run_cordon({"why", test_case.project, test_case.machine, test_case.trace});
  CHECK(result.exit_status == 1);
  CHECK_THAT(result.output, Contains(test_case.step) && Contains(test_case.cause));
}

TEST_CASE("why says when a trace is allowed") {
  const CommandResult result = run_cordon({"why", get_sample_path("bst"), "JoinedBSTModelProgram", "Add; Add; Add(0)"});
  CHECK(result.exit_status == 0);
  CHECK_THAT(result.output, Contains("allows this trace, and accepts") && Contains("keys = [-1, -2, 0]"));
}

TEST_CASE("explore explains an empty slice") {
  CHECK_THAT(run_cordon({"explore", get_sample_path("bst"), "Add(5) || BSTModelProgram"}).output,
             Contains("Add(5) cannot happen: 5 is not in the domain of x") && Contains("'Add(5)' matches no step"));
  CHECK(run_cordon({"generate", get_sample_path("bst"), "Add(5) || BSTModelProgram"}).exit_status == 2);
}

#include "harness/harness.hpp"

using namespace harness;
using Texts = std::set<std::string>;

TEST_CASE("overlapping patterns are split, and the most specific label applies") {
  CHECK(get_accepted_traces(explore_to_json(get_model_path("parity"), "A(1); B | A(_); C")) ==
        Texts{"A(1)/_; B()", "A(1)/_; C()", "A(_)/_; C()"});
  CHECK(get_accepted_traces(explore_to_json(get_model_path("parity"), "call A; (return A/1; B | return A/0; C)")) ==
        Texts{"A(_)/1; B()", "A(_)/0; C()"});
}

TEST_CASE("branches that reach the same data merge") {
  CHECK(get_graph_size(explore_to_json(get_model_path("parity"), "C; B | C; C")) == Size(3, 3));
}

TEST_CASE("a variable leaves the state once no term uses it") {
  CHECK(get_graph_size(explore_to_json(
            get_sample_path("bst"),
            "let int x where x in {1..3} in Remove(x); Remove(x); Remove(9) || OpenModelProgram")) == Size(6, 7));
}

TEST_CASE("out and ref arguments are part of the response") {
  CHECK(get_accepted_traces(
            explore_to_json(get_model_path("values"), "let int h in Split(9, out h, ref 5); Mark(h) || Program")) ==
        Texts{"Split(9, out 4, ref 5 -> 6)/false; Mark(4)"});
  CHECK(get_labels(explore_to_json(get_model_path("values"), "Split({4..7}, out 2, ref {0, 1} -> 1) || Program")) ==
        Texts{"Split(4, out 2, ref 0 -> 1)/true", "Split(5, out 2, ref 0 -> 1)/false"});
}

TEST_CASE("a struct pattern supplies and narrows fields") {
  CHECK(get_labels(
            explore_to_json(get_model_path("values"),
                            "Paint(Point(mark = 'a', x = {1, 2}), color = Red) || Paint(Point(x = 2)) || Program")) ==
        Texts{"Paint(Point(mark = 'a', x = 2), Color.Red)/3"});
}

TEST_CASE("a condition waits for the step that binds its variable") {
  CHECK(get_labels(explore_to_json(get_model_path("parity"), "(let int r where (. r > 0 .) in A/r) || Program")) ==
        Texts{"A(1)/1"});
  CHECK(get_labels(explore_to_json(get_model_path("parity"),
                                   "(let int r in A/r : {. Condition.IsTrue(r == 0); .}) || Program")) ==
        Texts{"A(0)/0"});
}

TEST_CASE("code sets fields before either operand steps, and in the middle of a sequence") {
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), "Counter || {. Counter.limit = 1; .}: ...")) ==
        Size(2, 4));
  CHECK(get_accepted_traces(
            explore_to_json(get_model_path("two"),
                            "Inc; {. if (count == 1) { count += 1; limit = count; } .}: (Inc | Dec{2}) || Counter")) ==
        Texts{"Inc(); Dec(); Dec()"});
}

TEST_CASE("code captures a requirement on the adjacent step") {
  const Json steps = explore_to_json(
      get_model_path("parity"),
      R"(C : {. Log.CaptureRequirement(1, "a"); .}; {. Log.CaptureRequirement("R2", "b"); .}: B)")["transitions"];
  CHECK(steps[0]["requirements"] == Json{"1"});
  CHECK(steps[1]["requirements"] == Json{"R2"});
}

TEST_CASE("several models synchronize on shared actions and interleave the others") {
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), "Both")) == Size(12, 44));
  CHECK(explore_to_json(get_model_path("two"), "Both")["transitions"] ==
        explore_to_json(get_model_path("two"), "Lamp |?| Counter")["transitions"]);
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), "Lamp || Counter")) == Size(1, 1));
}

TEST_CASE("one model on both sides has one state, and fires once") {
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), "Counter || Counter")) ==
        get_graph_size(explore_to_json(get_model_path("two"), "Counter")));
  CHECK(get_graph_size(explore_to_json(get_model_path("two"), "Counter ||| Counter")) ==
        get_graph_size(explore_to_json(get_model_path("two"), "Counter")));
}

TEST_CASE("a step that bypasses a model is explored with a warning, and rejected by generate") {
  const CommandResult explored = run_cordon({"explore", get_sample_path("bst"), "Add(1); BSTModelProgram"});
  CHECK(explored.exit_status == 0);
  CHECK_THAT(explored.output, Contains("warning: Add(1) bypasses the model BST"));
  const CommandResult rejected = run_cordon({"generate", get_sample_path("bst"), "Add(1); BSTModelProgram"});
  CHECK(rejected.exit_status == 2);
  CHECK_THAT(rejected.output, Contains("(Add(1) || BSTModelProgram) ; BSTModelProgram"));
}

TEST_CASE("a bound on a type limits the number of its handles") {
  CHECK(get_labels(explore_to_json(get_sample_path("pubsub"), "new Publisher* || Program")) ==
        Texts{"new Publisher()/Publisher(1)", "new Publisher()/Publisher(2)"});
}

TEST_CASE("an exponentially large scenario stops at a bound or a limit") {
  const TemporaryDirectory directory;
  std::string script = "config C { action void T.A(); action void T.B(); }\n";
  for (const auto& [name, symbol] : std::map<std::string, std::string>{{"S", ";"}, {"I", "|||"}, {"P", "&"}}) {
    script += "machine " + name + "0() : C { A; B }\n";
    for (int level = 0; level < 60; ++level) {
      const std::string inner = name + std::to_string(level);
      script.append("machine " + name + std::to_string(level + 1))
          .append("() : C { " + inner)
          .append(symbol + inner)
          .append(" }\n");
    }
  }
  directory.write_file("big.cord", script);
  const CommandResult run =
      run_cordon({"explore", directory.path, GENERATE("A{4000000000}", "...; A; _{40}", "S60", "I60", "P60")});
  CHECK(run.exit_status >= 2);
  CHECK_THAT(run.output, Contains("Bound") || Contains("the limit"));
}

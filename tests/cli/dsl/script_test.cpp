#include "harness/harness.hpp"

using namespace harness;

namespace {

CommandResult lint_script(const std::string& script) {
  const TemporaryDirectory directory;
  directory.write_file("more.cord", script);
  return run_cordon({"lint", get_model_path("values"), "--script", directory / "more.cord"});
}

}  // namespace

TEST_CASE("every public script parses") {
  if (find_corpus().empty()) return;
  Arguments arguments{"lint", "--syntax-only"};
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(find_corpus())) {
    if (file.path().extension() == ".cord") arguments.push_back(file.path());
  }
  CHECK(run_cordon(arguments).output == "35 files, 0 errors\n");
}

// tests/unit/dsl/syntax_test.cpp asserts the syntax tree of each of these forms.
TEST_CASE("lint --syntax-only accepts the forms that are easy to misread") {
  const TemporaryDirectory directory;
  directory.write_file("a.cord", R"(using A.B; using C = D.E<int>;
      #region one
      config Config { action static event abstract void T.Read(out Sequence<Set<int>>[] config, ref int? machine)
        where {. Condition.In<Sequence<int>>(x, new byte[2] {1, 2}, (string)null, (A.B)1, -.5e3f); int a = 1, b; if (a < b) a++; .}; }
      #endregion
      machine Machine(int n) / int r : Config where a = -1, b = @"\" {
        (...); Eat;...; (A;)*; A(...); A/x{2}; A?|?|B; let Let Domain where Domain in {0..2} in (. a .): A({1..2}); ; | B;
      })");
  CHECK(run_cordon({"lint", "--syntax-only", directory.path}).output == "1 file, 0 errors\n");
}

TEST_CASE("an error has a location, a message and a hint") {
  CHECK(run_cordon({"explore", get_sample_path("bst"), "Add(-1); Ad(-2)"}).output ==
        "<machine>:1:10: error: no action or machine is named 'Ad'\n"
        "    1 | Add(-1); Ad(-2)\n"
        "      |          ^~ did you mean 'Add'?\n");
}

TEST_CASE("an invalid script is an error with a source location") {
  const auto [script, message] = GENERATE(table<std::string, std::string>({
      {"machine M() : Main { Mark(1 }", "1:29: error: expected ',' or ')'"},
      {"config C { switch StateBound = 5\n switch StepBound = 5; }", "1:33: error: expected ';'"},
      {"machine M() : Main { Echo(\"a) }", "closing quote"},
      {"/* machine", "close this comment"},
      {"machine M() : Main { Echo(“a”) }", "use straight quotes"},
      {"machine M() : Mian { }", "did you mean 'Main'?"},
      {"machine M() : Main { N } machine N() : Main { M }", "M -> N -> M"},
      {"config C : D { } config D : C { }", "inherits from itself"},
      {"machine Program() : Main { }", "two machines named 'Program'"},
      {"machine M() : Main { Mark(\"a\") }", "\"a\" is not a value of type int"},
      {"machine M() : Main { Mark(1, 2) }", "takes 1 argument"},
      {"machine M() : Main { Mark(y = 2) }", "no parameter named 'y'"},
      {"machine M() : Main { Mark(z) }", "no variable, field or constant is named 'z'"},
      {"machine M() : Main { Mark/1 }", "has no result"},
      {"machine M() : Main { Mark(3000000000) }", "not a value of type int"},
      {"machine M() : Main { Mark({3..1}) }", "this range is reversed"},
      {"machine M() : Main { Mark{3,1} }", "these counts are reversed"},
      {"machine M() : Main { Paint(_, Color.Rde) }", "did you mean 'Red'?"},
      {"machine M() : Main { let string s in Mark(s) }", "'s' has type string, but int is needed"},
      {"machine M() : Main { {. Store.mraks = 1; .}: Mark }", "did you mean 'marks'?"},
      {"machine M() : Main where StateBond = 1 { }", "did you mean 'StateBound'?"},
      {"machine M() : Main where StateBound = -1 { }", "takes a whole number"},
      {"machine M() : Main { construct test case for Mark }", "did you mean 'test cases'?"},
      {"machine M() : Main { construct model program where Scope = \"Stor\" }", "did you mean 'Store'?"},
      {"config C { action void Store.Mark(long x); }", "'x' has type int in the model"},
      {"config C { action void Store.Mark(); }", "0 parameters here, but 1 in the model"},
      {"config C { action int Store.Mark(int x); }", "returns nothing in the model"},
      {"config C { action int Store.Paint(Point color, Color point); }", "in another order"},
      {"config A { switch StateBound = 1; } config B { switch StateBound = 2; } config C : A, B { }",
       "two configs disagree"},
      {"machine M() : Main { " + std::string(5000, '(') + " }", "nests more than 256 deep"},
  }));
  const CommandResult run = lint_script(script);
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains(message) && Contains("more.cord:") && Contains("^"));
}

TEST_CASE("some forms only cause a warning") {
  const auto [script, message] = GENERATE(table<std::string, std::string>(
      {{"machine M() : Main { Mrak }", "did you mean 'Mark'?"}, {"machine M() : Main { _; _ }", "two whole actions"}}));
  const CommandResult run = lint_script(script);
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.output, Contains("warning") && Contains(message));
}

TEST_CASE("a call that Cord does not know is an error only when it is used") {
  const TemporaryDirectory directory;
  directory.write_file("a.cord", "config C { action void T.A(); } machine M() : C { {. Helper.Log(1); .}: A }");
  CHECK(run_cordon({"lint", directory.path}).exit_status == 0);
  CHECK_THAT(run_cordon({"explore", directory.path}).output, Contains("no function 'Helper.Log'"));
}

TEST_CASE("a child config replaces what it declares again, and resolves conflicts between its parents") {
  const TemporaryDirectory directory;
  directory.write_file("a.machine", "machine M() : Child, Left { construct parameter expansion for _ }");
  directory.write_file(
      "b.cord",
      R"(config Child : Left, Right { action void T.F(int x) where x in {3}; action exclude void T.G(); }
      config Left : Base { action void T.F(int x) where x in {1}; }
      config Right : Base { action void T.F(int x) where x in {2}; switch TestMethodAttribute = "a"; }
      config Base { action void T.F(string x) where x in {@"a\""b"} + {null}; action void T.G(); domain byte = {0x10}; action void T.H(byte b); })");
  CHECK(get_labels(explore_to_json(directory.path, "M")) ==
        std::set<std::string>{"F(3)", R"(F("a\\\"b"))", "F(null)", "H(16)"});
}

TEST_CASE("a script means the same with any line endings, spaces and byte-order mark") {
  const TemporaryDirectory directory;
  const std::string script = read_file(get_sample_path("stack") + "/stack.cord");
  const std::string saved = GENERATE_COPY("\xEF\xBB\xBF" + script, replace_all(script, "\n", "\r\n"),
                                          replace_all(script, "\n", "\r"), replace_all(script, " ", "\xC2\xA0"));
  directory.write_file("more.cord", replace_all(replace_all(replace_all(saved, "Main", "Other"), "Program", "Plain"),
                                                "TwoDeep", "Again"));
  CHECK(get_graph_size(explore_to_json(get_sample_path("stack"), "Again", {"--script", directory / "more.cord"})) ==
        Size(9, 12));
}

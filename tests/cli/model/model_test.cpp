#include "harness/harness.hpp"

using namespace harness;

namespace {

/// Explores a model named M with the C++ `members`, the arguments `fields` of CORDON_FIELDS, and the arguments `parts`
/// of CORDON_MODEL.
CommandResult explore_model(const std::string& members, const std::string& fields, const std::string& parts,
                            const std::string& preamble = {}) {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", "#include <cordon/model.hpp>\n#include <memory>\n#include <vector>\n" + preamble +
                                        "\nstruct M {" + members + "};\nCORDON_FIELDS(M, " + fields +
                                        ");\nCORDON_MODEL(M, " + parts + ");\n");
  return run_shell("cordon explore " + directory.path);
}

const char* const plain_rule = R"x(cordon::rule<&M::F>("F()"))x";

}  // namespace

TEST_CASE("a model that would give a wrong graph does not compile, and the error says why") {
  struct InvalidModel {
    std::string members, fields, parts, preamble, message;
  };
  const InvalidModel invalid_model = GENERATE(values<InvalidModel>({
      {"int a = 0; int b = 0; void F() {}", "a", plain_rule, "", "must name every field"},
      {"int* a = nullptr; void F() {}", "a", plain_rule, "", "pointer"},
      {"int a[2] = {}; void F() {}", "a", plain_rule, "", "std::array"},
      {"P a; void F() {}", "a", plain_rule, "class P { int x; };", "unknown type"},
      {"E a = E::X; void F() {}", "a", plain_rule, "enum class E { X, Y }; CORDON_ENUM(E, X);",
       "must_name_every_value"},
      {"int a = 0; void F(int) {}", "a", plain_rule, "", "must_name_each_parameter"},
      {"int a = 0; void F() {} bool G() { return true; }", "a", plain_rule + std::string(".when<&M::G>()"), "",
       "a guard must be a const method"},
  }));
  const CommandResult run =
      explore_model(invalid_model.members, invalid_model.fields, invalid_model.parts, invalid_model.preamble);
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains(invalid_model.message) && Contains("the model does not compile"));
}

TEST_CASE("a rule that throws, exits or crashes is reported with the state, the action and a trace") {
  const auto [body, message] =
      GENERATE(table<std::string, std::string>({{"throw std::runtime_error(\"boom\")", "boom"},
                                                {"assert(a < 2)", "a < 2"},
                                                {"std::exit(0)", "called exit(0)"},
                                                {"std::_Exit(0)", "called _Exit(0)"},
                                                {"throw std::bad_alloc()", "ran out of memory"},
                                                {"std::vector<int>().pop_back()", "empty()"},
                                                {"*static_cast<volatile int*>(nullptr) = 1", "crashed"}}));
  const CommandResult run = explore_model("int a = 0; void F() { if (a == 2) " + body + "; ++a; }", "a", plain_rule);
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("F() ") && Contains(message) && Contains("in the state a = 2") && Contains("2. F()"));
}

TEST_CASE("an initial state that fails a filter is an error") {
  const CommandResult run = explore_model("int a = 0; void F() {} bool G() const { return a > 0; }", "a",
                                          plain_rule + std::string(", cordon::filter<&M::G>()"));
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("fails its filter 'G'"));
}

TEST_CASE("a stale module is never used") {
  const TemporaryDirectory directory;
  directory.write_file("size.hpp", "constexpr int size = 2;");
  directory.write_file("model.cpp", R"x(#include <cordon/model.hpp>
    #include "size.hpp"
    struct M { int a = 0; void F() { a = (a + 1) % (size * N); } };
    CORDON_FIELDS(M, a);
    CORDON_MODEL(M, cordon::rule<&M::F>("F()"));)x");
  const auto count_states = [&](const std::string& define) {
    return get_graph_size(explore_to_json(directory.path, "construct model program", {"-D", define})).first;
  };
  CHECK(count_states("N=1") == 2);
  directory.write_file("size.hpp", "constexpr int size = 3;");
  CHECK(count_states("N=1") == 3);
  CHECK(count_states("N=2") == 6);
}

TEST_CASE("processes that compile one model concurrently all succeed") {
  const TemporaryDirectory cache;
  const CommandResult run = run_shell("export XDG_CACHE_HOME=" + cache.path + "; for i in 1 2 3; do cordon explore " +
                                      get_sample_path("bst") + " Keys0To2 & done; wait");
  const std::string line = "Keys0To2: 16 states, 96 transitions\n";
  CHECK(run.output == line + line + line);
}

TEST_CASE("a model in CORDON_MODEL compiles with Clang, which has no reflection") {
  CHECK(run_shell("CXX=clang++-22 cordon explore " + get_model_path("values") + " SwapAll").output ==
        "SwapAll: 3 states, 2 transitions\n");
}

TEST_CASE("the order of insertion into a hashed container makes no new state") {
  CHECK(get_graph_size(explore_to_json(get_model_path("values"), "Mark({1, 14, 27, 40})* || Program")) == Size(16, 64));
}

TEST_CASE("fields of single bytes keep their values in any order of description") {
  const std::string fields = GENERATE("a, b, inner", "b, inner, a");
  const CommandResult run = explore_model(
      "char a = 'a'; bool b = false; P inner; void F() { assert(inner.x < 2); ++inner.x; }", fields, plain_rule,
      "struct P { signed char x = 1, y = 7; }; CORDON_FIELDS(P, " +
          std::string(fields[0] == 'a' ? "x, y);" : "y, x);"));
  CHECK_THAT(run.output, Contains("a = 'a'") && Contains("b = false") && Contains("inner.x: 1 -> 2"));
}

TEST_CASE("every kind of value survives a round trip, and its label is valid Cord") {
  const Json swapped = explore_to_json(get_model_path("values"), "SwapAll");
  const Json& second = swapped["transitions"][1];
  CHECK(second["args"][0] == second["result"]);
  CHECK(second["result"] == swapped["states"][1]["data"]["kept"]);
  CHECK(second["result"] == Json::parse(R"({"large": 18446744073709551615, "tiny": -128, "real": -0.1,
      "text": {"bytes": [97, 0, 34, 195, 169, 255]}, "colors": ["Blue", 3], "flags": [true, false],
      "points": [{"mark": "\n", "x": -9223372036854775808}], "holes": [null, 300], "bag": [1, 2, 2],
      "places": [["x", {"mark": "b", "x": 1}]], "weights": [[1, 0.5]], "hashed": [1, 9, 100], "nested": [[2, ["a", "z"]]],
      "either": {"index": 2, "value": {"mark": "c", "x": 2}}, "couple": [true, [-300, 7]], "bits": "10000000011"})"));
  const std::string trace = *get_accepted_traces(swapped).begin();
  CHECK(get_accepted_traces(explore_to_json(get_model_path("values"), trace + " || Program")) == std::set{trace});
}

TEST_CASE("a rule's domain and rows depend on the state") {
  CHECK(get_labels(explore_to_json(get_model_path("two"), "{. count = 2; .}: Jump || Full")) ==
        std::set<std::string>{"Jump(0)", "Jump(1)"});
  CHECK(get_labels(explore_to_json(get_model_path("two"), "{. count = 2; .}: Sum || Full")) ==
        std::set<std::string>{"Sum(1, 7)/10", "Sum(2, 1)/5"});
  CHECK(get_labels(explore_to_json(get_model_path("two"), "Sum(1, _) || Full")) ==
        std::set<std::string>{"Sum(1, 5)/6"});
}

#include <fmt/format.h>

#include <algorithm>

#include "harness/harness.hpp"

using namespace harness;

namespace {

using Labels = std::set<std::string>;

Json explore_kitchen(const std::string& scenario) {
  return explore_to_json(get_model_path("annotated"), '(' + scenario + ") || Kitchen");
}

std::string check_annotated(const std::string& machine, int expected_status) {
  const CommandResult result = run_cordon({"check", get_model_path("annotated"), machine});
  CHECK(result.exit_status == expected_status);
  return result.output;
}

/// Returns a model with the rules R0, R1 and so on. They have each kind of guard, domain, response and choice.
std::string make_model_source(int rule_count) {
  std::string source = R"x(#include <cordon/model.hpp>
    struct [[=cordon::model()]] M {
      STATE;
      bool IsLow() const { return count[0] < 3; }
      bool Differs(int x) const { return x != count[0]; }
      std::vector<int> GetNear() const { return {count[0], count[0] + 1}; }
      [[=cordon::filter()]] bool IsBounded() const { return count[0] < 5; }
      [[=cordon::rule(), =cordon::when(&M::IsLow)]] void R0() { ++count[0]; }
      [[=cordon::rule(), =cordon::when(&M::Differs)]] bool R1([[=cordon::range(0, 2)]] int x) { return (count[0] = x) > 0; }
      [[=cordon::rule()]] int R2([[=cordon::domain(&M::GetNear)]] int x, std::string& text) {
        text = std::string(x, 'a');
        return count[0] = x;
      }
      [[=cordon::rule()]] int R3() const { return cordon::choose({count[0], -1}); }
      [[=cordon::rule()]] void R4() { if (count[0] == 0) return cordon::disabled(); count[0] -= cordon::choose({0, 1}); }
)x";
  for (int index = 5; index < rule_count; ++index)
    source += fmt::format("[[=cordon::rule()]] void R{}() {{}}\n", index);
  return source + "};\n";
}

}  // namespace

TEST_CASE("annotations give actions their names, guards and domains") {
  const auto [scenario, labels] = GENERATE(table<std::string, Labels>({
      {"Put", {"Put(1)", "Put(2)"}},
      {"Put(1); Put(2); (Put | Take)", {"Put(1)", "Put(2)", "Take(1)", "Take(2)"}},
      {"Close; Close?", {"Close()"}},
      {"Dial(digit = {0..7})", {"Dial(7)"}},
      {"Pair", {"Pair(0, 'a')/97", "Pair(9, 'b')/107"}},
      {"Cook", {"Cook(Size.Small)", "Cook(Size.Medium)"}},
      {"Name", {R"(Name("")/0)", R"(Name("a\"b")/3)"}},
      {"Limit", {"Limit(null)/0", "Limit(3)/3"}},
      {"Spell", {"Spell('a')/'a'", "Spell('b')/'b'", "Spell('c')/'c'"}},
      {"Move", {"Move(Point(x = 2, size = Size.Large))/2"}},
      {"Resize", {"Resize(Size.Small)/1", "Resize(Size.Medium)/5", "Resize(Size.Large)/9"}},
      {"Resize(Size.Default)", {"Resize(Size.Small)/1"}},
      {"Send({1..2})", {"Send((byte)1)/1", "Send((byte)2)/2"}},
      {"Swap", {"Swap(ref 4 -> -4)"}},
      {"Season((int)Sauce.Spicy)", {"Season(2)/2"}},
      {"Weigh({-1, 1500, 2000000001})", {"Weigh(1500)/1"}},
      {"Even | Odd", {"Even(2)/1", "Even(4)/2", "Odd(1)/0", "Odd(3)/1"}},
      {"Put(1); event Ready", {"Put(1)", "Ready(1)"}},
  }));
  INFO(scenario);
  CHECK(get_labels(explore_kitchen(scenario)) == labels);
}

TEST_CASE("reflection describes inherited fields, and nested structs and enums") {
  CHECK(explore_kitchen("Cook(Medium)")["states"][1]["data"] ==
        Json::parse(R"({"items": [], "is_open": true, "open": true,
      "order": {"status": "Done", "points": [{"x": 1, "size": "Medium"}]}})"));
}

TEST_CASE("annotated properties are checked") {
  CHECK_THAT(check_annotated("(Put | Take)* || Kitchen", 0), Contains("4 states"));
  CHECK_THAT(check_annotated("Close; Cook || Kitchen", 1), Contains("nothing is cooked while closed"));
  CHECK_THAT(check_annotated("Put(1) || Kitchen", 1), Contains("IsFull"));
  CHECK_THAT(check_annotated("Lamp", 1), Contains("it is lit") && Contains("it is switched off"));
  CHECK_THAT(run_cordon({"why", get_model_path("annotated"), "Close* || Kitchen", "Close(); Close()"}).output,
             Contains("the guard 'is_open' is false"));
}

TEST_CASE("an enum without enumerators needs a domain") {
  CHECK_THAT(run_cordon({"explore", get_model_path("annotated"), "Send || Kitchen"}).output, Contains("has no domain"));
}

TEST_CASE("rules that share a loop give the graph of rules that are inlined") {
  const std::string state = GENERATE("STATE=std::array<int, 1> count{}", "STATE=std::vector<int> count{0}");
  const auto explore_first_rules = [&](int rule_count) {
    const TemporaryDirectory directory;
    directory.write_file("model.cpp", make_model_source(rule_count));
    return explore_to_json(directory.path, "(R0 | R1 | R2 | R3 | R4)* || construct model program", {"-D", state});
  };
  const Json inlined = explore_first_rules(5);
  CHECK(get_graph_size(inlined).first == 5);
  CHECK(explore_first_rules(40) == inlined);
}

TEST_CASE("a model in a header that two sources include is registered once") {
  const TemporaryDirectory directory;
  directory.write_file("bit.hpp",
                       "struct [[=cordon::model()]] Bit { bool b; [[=cordon::rule()]] void Flip() { b = !b; } };");
  for (const char* name : {"a.model.cpp", "b.model.cpp"})
    directory.write_file(name, "#include <cordon/model.hpp>\n#include \"bit.hpp\"\n");
  CHECK(get_graph_size(explore_to_json(directory.path, "construct model program")) == Size(2, 2));
}

TEST_CASE("two models may each have an enum and an action of one name") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"x(#include <cordon/model.hpp>
    struct [[=cordon::model()]] A {
      enum class Status { Bad, Ok, Busy };
      [[=cordon::rule()]] int First(Status status) const { return static_cast<int>(status); }
      [[=cordon::rule()]] void Reset(bool is_hard) {}
    };
    struct [[=cordon::model()]] B {
      enum class Status { Ok, Bad };
      [[=cordon::rule()]] int Second(Status status) const { return static_cast<int>(status); }
      [[=cordon::rule()]] void Reset() {}
    };)x");
  const auto explore_model = [&](const std::string& scenario, const std::string& scope) {
    return get_labels(
        explore_to_json(directory.path, scenario + " || construct model program where Scope = \"" + scope + '"'));
  };
  CHECK(explore_model("First({Status.Ok, Status.Busy})", "A") == Labels{"First(Status.Ok)/1", "First(Status.Busy)/2"});
  CHECK(explore_model("Second(Status.Ok)", "B") == Labels{"Second(Status.Ok)/0"});
  CHECK_THAT(run_cordon({"check", directory.path, "Reset || construct model program where Scope = \"B\""}).output,
             !Contains("never fired: Reset") && !Contains(", Reset") && Contains("2 states"));
}

TEST_CASE("an enum of 2,000 values works, by reflection and in CORDON_ENUM") {
  std::string names = "V0";
  for (int index = 1; index < 2000; ++index) names += fmt::format(", V{}", index);
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", fmt::format(R"x(#include <cordon/model.hpp>
    enum class Reflected {{ {0} }};
    enum class Listed {{ {0} }};
    CORDON_ENUM(Listed, {0});
    struct M {{ void A(Reflected) {{}} void B(Listed) {{}} }};
    CORDON_MODEL(M, cordon::rule<&M::A>("A(e)"), cordon::rule<&M::B>("B(e)"));)x",
                                                names));
  const Labels labels = get_labels(explore_to_json(directory.path, "construct model program"));
  CHECK(labels.size() == 4000);
  CHECK(labels.contains("A(Reflected.V1999)"));
  CHECK(labels.contains("B(Listed.V1999)"));
}

TEST_CASE("a mistake in an annotated model gives one short message at its line") {
  // Each text is on line 3, in a model unless it closes that.
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"[[=cordon::rule()]] void F(int) {}", "parameter 1 of 'F' has no name"},
      {"[[=cordon::rule(\"F(a, b)\")]] void F(int a) {}", "does not match 'F'"},
      {"[[=cordon::event()]] int F() { return 0; }", "the event 'F' has a result"},
      {"[[=cordon::rule()]] void F(const char* text) {}", "use std::string"},
      {"int G() const; [[=cordon::rule(), =cordon::when(&M::G)]] void F() {}", "must return bool"},
      {"bool G(); [[=cordon::rule(), =cordon::when(&M::G)]] void F() {}", "must be a const method"},
      {"bool G(std::string) const; [[=cordon::rule(), =cordon::when(&M::G)]] void F(int x) {}", "parameter types"},
      {"[[=cordon::rule(), =cordon::when(&M::G)]] void F() {} bool G() const;", "declare a member above"},
      {"bool g; [[=cordon::rule(\"A\"), =cordon::rule(\"B\"), =cordon::when(&M::g)]] void F() {}", "ambiguous"},
      {"bool g; [[=cordon::when(&M::g)]] void F() {}", "beside =cordon::rule()"},
      {"struct P { std::vector<int*> next; }; std::map<int, P> nodes;", "'next' holds a pointer"},
      {"int cells[2];", "use std::array"},
      {"struct P : std::vector<int> { int extra; }; P path;", "which Cordon cannot store"},
      {"[[=cordon::rule()]] int count;", "cordon::rule does not apply to 'count'"},
      {"[[=cordon::invariant()]] bool P() { return true; }", "needs a const method"},
      {"[[=cordon::rule()]] void F([[=cordon::range(2, 1)]] int x) {}", "is empty"},
      {"[[=cordon::rule()]] void F([[=cordon::values(1, 300)]] std::uint8_t x) {}", "argument 2 of cordon::values"},
      {"int n; [[=cordon::rule()]] void F([[=cordon::domain(&M::n)]] int x) {}", "does not give a range"},
      {"std::set<std::string> s; [[=cordon::rule()]] void F([[=cordon::domain(&M::s)]] int x) {}", "another type"},
      {"[[=cordon::rule(\"top-up\")]] void F() {}", "does not start with a name"},
      {"}; template <int Size> struct [[=cordon::model()]] N {", "cannot be a template"},
      {"[[=cordon::rule(\"F(b, a)\")]] void F(int a, int b) {}", "'b' at another position"},
      {"bool G(int b, int a) const; [[=cordon::rule(), =cordon::when(&M::G)]] void F(int a, int b) {}",
       "another position"},
      {"struct R { int b, a; }; std::vector<R> r; [[=cordon::rule(), =cordon::rows(&M::r)]] void F(int a, int b) {}",
       "another position"},
      {"bool G(int) const; [[=cordon::rule(), =cordon::when(&M::G)]] void F(long x) {}", "parameter types"},
      {"template <int Size> struct R { [[=cordon::invariant()]] bool is_ok; }; R<2> ring;", "has no effect in 'ring'"},
      {"[[invariant()]] bool P() const { return false; }", "lacks its '='"},
      {"bool g; [[=cordon::rule(), cordon::when(&M::g)]] void F() {}", "lacks its '='"},
      {"[[cordon::invariant()]] bool P() const { return false; }", "lacks its '='"},
      {"[[=cordon::rule]] void F() {}", "with parentheses"},
      {"[[=cordon::rule()]] void F(int [[=cordon::range(1, 2)]] x) {}", "cannot stand here"},
      {"[[=cordon::rule()]] void F(auto x) {}", "cannot be a template"},
      {"}; [[=cordon::rule()]] void F() {} struct N {", "a non-static method of a model"},
      {"}; struct N { [[=cordon::rule()]] void F() {}", "struct [[=cordon::model()]] N"},
      {"}; class [[=cordon::model()]] N { int hidden;", "is not an aggregate"},
  }));
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", "#include <cordon/model.hpp>\nstruct [[=cordon::model()]] M {\n" + text + "\n};\n");
  const CommandResult result = run_cordon({"lint", directory.path});
  INFO(text);
  CHECK(result.exit_status == 2);
  CHECK_THAT(result.output, Contains("model.cpp:3:") && Contains(message));
  CHECK(std::ranges::count(result.output, '\n') == 3);
}

TEST_CASE("a compiler without reflection says what an annotated model needs") {
  CHECK_THAT(run_shell("CXX=clang++-22 cordon lint " + get_sample_path("stack")).output,
             Contains("annotations need GCC 16"));
}

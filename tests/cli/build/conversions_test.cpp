#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("a result of another type than the model's is compared by value, or refused") {
  const TemporaryDirectory project;
  project.write_file("model.cpp", R"code(#include <cordon/model.hpp>
    #include <set>
    enum class Color { Red, Green };
    CORDON_ENUM(Color, Red, Green);
    struct Results {
      int unused = 0;
      bool Flag(int) const { return true; }
      bool Status(int) const { return true; }
      int Count(int) const { return 2; }
      float Ratio(int) const { return 0.1F; }
      Color Other(Color color) const { return color == Color::Red ? Color::Green : Color::Red; }
      bool IsRed(Color color) const { return color == Color::Red; }
      std::set<int> Keys() const { return {1}; }
    };
    CORDON_FIELDS(Results, unused);
    using cordon::rule;
    CORDON_MODEL(Results, rule<&Results::Flag>("Flag(i)"), rule<&Results::Status>("Status(i)"),
                 rule<&Results::Count>("Count(i)"),
                 rule<&Results::Ratio>("Ratio(i)"), rule<&Results::Other>("Other(color)"),
                 rule<&Results::IsRed>("IsRed(color)"), rule<&Results::Keys>("Keys()"));)code");
  project.write_file("main.cord",
                     "config Main { action all Adapter; } machine Program() : Main { construct model program }");
  project.write_file("adapter.hpp", R"(#include <optional>
    enum class Color : unsigned char { Green = 1, Red = 200 };
    struct Reply {
      bool answer;
      explicit operator bool() const { return true; }
      bool operator==(bool other) const { return answer == other; }
    };
    struct Adapter {
      std::optional<bool> Flag(int i) { return i == 2 ? std::nullopt : std::optional(i == 0); }
      Reply Status(int i) { return {i == 0}; }
      double Count(int i) { return i == 0 ? 2.0 : i == 1 ? 2.5 : 1e30; }
      double Ratio(int i) { return i == 0 ? 0.1F : 0.1; }
      Color Other(Color color) { return color == Color::Red ? Color::Green : Color(0); }
      bool IsRed(Color color) { return color == Color::Red; }
    };)");
  const auto run_call = [&](const std::string& call, const std::string& setting = "StepTimeout=10") {
    return run_cordon({"run", project.path, call + " || Program", "--no-shrink", "--set", setting});
  };
  for (const std::string call : {"Flag(0)", "Status(0)", "Count(0)", "Ratio(1)", "Other(Red)", "IsRed"}) {
    const CommandResult result = run_call(call);
    INFO(call << '\n' << result.output);
    CHECK(result.exit_status == 0);
  }
  for (const std::string call : {"Flag(1)", "Flag(2)", "Status(1)", "Count(1)", "Count(2)", "Other(Green)"}) {
    INFO(call);
    CHECK(run_call(call).exit_status == 1);
  }
  CHECK(run_call("Ratio(0)", "Tolerance=0").exit_status == 0);
  CHECK(run_call("Ratio(1)", "Tolerance=0").exit_status == 1);

  for (const std::string method :
       {"bool* Flag(int);", "std::unique_ptr<bool> Flag(int);", "Color Count(int);", "std::multiset<int> Keys();"}) {
    project.write_file("adapter.hpp",
                       "#include <set>\nenum class Color { Red, Green };\nstruct Adapter { " + method + " };");
    const CommandResult result = run_call("Keys");
    INFO(method);
    CHECK(result.exit_status == 2);
    CHECK_THAT(result.output, Contains("static assertion failed") && Contains("cordon: the"));
  }
}

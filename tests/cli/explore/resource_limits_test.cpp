// Tests searches and writes under resource limits, signals and concurrent runs.

#include <fcntl.h>
#include <unistd.h>

#include "harness/harness.hpp"

using namespace harness;

namespace {

const std::string wide_model = R"cpp(#include <array>
#include <cordon/model.hpp>
#include <vector>
                                     struct Wide {
                                       std::array<unsigned, WORDS> words{};
                                       std::vector<char> late;
                                       void Add(int at) { words[at] = ((words[at] / STRIDE) + 1) % 12 * STRIDE; }
                                       void Grow() { late.resize(LATE, 'x'); }
                                       bool IsFull() const { return words[0] + words[1] + words[2] + words[3] == 44U * STRIDE; }
                                       bool IsFine() const { return late.empty() || words[0] != 3U * STRIDE; }
                                     };
                                     CORDON_FIELDS(Wide, words, late);
                                     CORDON_MODEL(Wide, cordon::rule<&Wide::Add>("Add(at)"),
                                                  cordon::rule<&Wide::Grow>("Grow()").when<&Wide::IsFull>(),
                                                  cordon::invariant<&Wide::IsFine>("fine"));)cpp";

const std::string unbounded_search =
    "cordon check " + get_sample_path("accumulator") + " AccumulatorModelProgram --set PathDepthBound=none ";

}  // namespace

TEST_CASE("states that change their size late in a search stay distinct, with and without edges") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", wide_model);
  directory.write_file("main.cord", "config C { action all Wide; domain int = {0..3}; }");
  const Arguments defines =
      GENERATE(Arguments{"WORDS=4", "STRIDE=1", "LATE=1"}, Arguments{"WORDS=9", "STRIDE=0x1010101", "LATE=2"},
               Arguments{"WORDS=4", "STRIDE=7", "LATE=300"});
  for (const Arguments& run : {Arguments{"check", "--threads", "1"}, Arguments{"check", "--threads", "3"},
                               Arguments{"explore", "--threads", "3"}}) {
    const Json summary = run_and_read_summary(
        {run[0], directory.path, run[1], run[2], "-D", defines[0], "-D", defines[1], "-D", defines[2]}, 1);
    // After Grow, the first word goes 11, 0, 1, 2, 3, and the last of those is an error with no steps.
    CHECK(summary["states"] == (12 + 5) * 12 * 12 * 12);
    CHECK(summary["transitions"] == (4 * (12 + 4) * 12 * 12 * 12) + 2);
    CHECK(summary["violations"][0]["trace"].size() == 44 + 1 + 4);
  }
}

TEST_CASE("in a large graph, each step leads to the data that its rule gives") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", wide_model);
  directory.write_file(
      "main.cord",
      "config C { action all Wide; domain int = {0..3}; } machine M() : C { construct model program from C }");
  const Json graph = explore_to_json(directory.path, "M", {"-D", "WORDS=4", "-D", "STRIDE=1", "-D", "LATE=1"}, 1);
  REQUIRE(graph["states"].size() == std::size_t{12 + 5} * 12 * 12 * 12);
  const auto get_words = [&](const Json& id) {
    return graph["states"][id.get<int>()]["data"]["words"].get<std::vector<int>>();
  };
  CHECK(std::ranges::all_of(graph["transitions"], [&](const Json& step) {
    std::vector<int> words = get_words(step["from"]);
    for (const int index : step.value("args", std::vector<int>())) words[index] = (words[index] + 1) % 12;
    return words == get_words(step["to"]);
  }));
}

TEST_CASE("a rule that never returns is reported with its action and trace") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"cpp(#include <cordon/model.hpp>
#include <string>
                                          struct Stuck {
                                            int n = 0;
                                            void Up(int by) {
                                              for (std::string text; n == 2 && by == 2;) text = std::string(100 + text.size() % 7, 'x');
                                              n += by;
                                            }
                                          };
                                          CORDON_FIELDS(Stuck, n);
                                          CORDON_MODEL(Stuck, cordon::rule<&Stuck::Up>("Up(by)"));)cpp");
  directory.write_file("main.cord", "config C { action all Stuck; domain int = {1, 2}; switch RuleTimeout = 0.2; }");
  const CommandResult run = run_cordon({"check", directory.path});
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output,
             Contains("Up(2) does not return within RuleTimeout = 0.2 s") && Contains("1. Up(2)  n: 0 -> 2"));
  CHECK_THAT(run_cordon({"run", directory.path, "--on-the-fly", "--mock", "*"}).output, Contains("does not return"));
}

TEST_CASE("an interrupt that is delivered twice still gets its report") {
  const TemporaryDirectory directory;
  directory.write_file(
      "model.cpp",
      "#include <cordon/model.hpp>\n#include <fstream>\n"
      "struct M { bool b; void Spin() { std::ofstream(\"spinning\"); for (volatile bool go = true; go;) {} } };\n"
      "CORDON_FIELDS(M, b); CORDON_MODEL(M, cordon::rule<&M::Spin>(\"Spin()\"));");
  directory.write_file("main.cord", "config C { action all M; }");
  const CommandResult run = run_shell("cd " + directory / "." +
                                      "; cordon check . & while [ ! -e spinning ] && kill -0 $!; do sleep 0.01; done; "
                                      "kill -INT $!; sleep 0.02; kill -INT $!; wait $!");
  CHECK_THAT(run.output, Contains("Spin() did not return before Ctrl-C"));
}

TEST_CASE("under a limit on memory, a search that fits works, and one that does not ends with its statistics") {
  REQUIRE(run_shell(unbounded_search + "--set StateBound=10").exit_status == 3);
  for (const std::string limit : {"ulimit -v 400000; ", "ulimit -d 150000; "}) {
    INFO(limit);
    CHECK_THAT(run_shell(limit + unbounded_search + "--set StateBound=2000000").output, Contains("2000000 states"));
    const CommandResult run = run_shell(limit + unbounded_search + "--set StateBound=none");
    CHECK(run.exit_status == 3);
    CHECK_THAT(run.output,
               (Contains("stopped at MemoryBound") || Contains("out of memory")) && Contains("transitions so far"));
    CHECK_THAT(run_shell(limit + unbounded_search + "--set StateBound=none --set MemoryBound=4000").output,
               Contains("out of memory; the graph is incomplete") && !Contains("MemoryBound"));
  }
}

TEST_CASE("a full disk or a kill during a write leaves the old file") {
  const TemporaryDirectory directory;
  directory.write_file("graph.json", "old");
  const std::string write_command =
      "cordon explore " + get_sample_path("bst") + " Keys0To3 -o " + directory / "graph.json";
  REQUIRE(run_cordon({"lint", get_sample_path("bst")}).exit_status == 0);
  const CommandResult disk_full = run_shell("trap '' XFSZ; ulimit -f 8; " + write_command);
  CHECK(disk_full.exit_status == 2);
  CHECK_THAT(disk_full.output, Contains("cannot write"));
  CHECK(std::distance(fs::directory_iterator(directory.path), {}) == 1);
  CHECK(run_shell("ulimit -c 0 -f 8; " + write_command + "; exit $?").exit_status > 128);
  CHECK(read_file(directory / "graph.json") == "old");
  if (const int descriptor = open(directory.path.c_str(), O_TMPFILE | O_WRONLY, 0600); close(descriptor) == 0)
    CHECK(std::distance(fs::directory_iterator(directory.path), {}) == 1);
  CHECK(run_shell(write_command + " --json > /dev/full").exit_status == 2);
}

TEST_CASE("Ctrl-C during a write leaves the old file") {
  const TemporaryDirectory directory;
  directory.write_file("graph.json", "old");
  // Only the writer reads the probe.
  directory.write_file(
      "model.cpp",
      "#include <cordon/model.hpp>\n#include <csignal>\n"
      "struct M { bool b; void F() {} int P() const { return std::raise(SIGINT); } };\n"
      "CORDON_FIELDS(M, b); CORDON_MODEL(M, cordon::rule<&M::F>(\"F()\"), cordon::probe<&M::P>(\"p\"));");
  directory.write_file("main.cord", "config C { action all M; }");
  CHECK(run_shell("cordon explore " + directory.path).exit_status == 0);
  CHECK(run_shell("cordon explore " + directory.path + " -o " + directory / "graph.json").exit_status == 3);
  CHECK(read_file(directory / "graph.json") == "old");
}

TEST_CASE("eight runs at once, and a damaged cache, give the correct result") {
  const TemporaryDirectory cache;
  const std::string check_command =
      "XDG_CACHE_HOME=" + cache.path + " cordon check " + get_sample_path("stack") + " TwoDeep --json";
  const std::string expected = run_shell("cordon check " + get_sample_path("stack") + " TwoDeep --json").output;
  CHECK(run_shell("for i in {1..8}; do " + check_command + " & done | uniq -c").output == "      8 " + expected);
  for (const std::string damage : {"truncate -s 4000 *.so", "truncate -s 90 *.manifest"})
    CHECK(run_shell(std::string("(cd ").append(cache / "cordon; ").append(damage).append("); ").append(check_command))
              .output == expected);
}

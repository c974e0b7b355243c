#include "harness/harness.hpp"

using namespace harness;

namespace {

using Runs = std::vector<Arguments>;

Runs read_runs(const std::string& file, const char* member = "label") {
  Runs runs;
  const Json suite = Json::parse(read_file(file));
  for (const Json& test : suite["tests"]) {
    runs.emplace_back();
    for (const Json& step : test["steps"]) runs.back().push_back(step[member]);
  }
  return runs;
}

std::set<Arguments> collect_tuples(const Runs& runs, std::size_t length) {
  std::set<Arguments> tuples;
  for (const Arguments& run : runs) {
    for (auto first = run.begin(); static_cast<std::size_t>(run.end() - first) >= length; ++first)
      tuples.emplace(first, first + static_cast<std::ptrdiff_t>(length));
  }
  return tuples;
}

std::set<Arguments> collect_ordered_pairs(const Runs& runs) {
  std::set<Arguments> pairs;
  for (const Arguments& run : runs) {
    for (std::size_t second = 0; second < run.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) pairs.insert({run[first], run[second]});
    }
  }
  return pairs;
}

}  // namespace

TEST_CASE("twenty runs of the alternating-bit protocol cover at least 500 consecutive triples") {
  const TemporaryDirectory directory;
  const Json summary = run_and_read_summary({"ensemble", get_sample_path("abp"), "--criterion", "consecutive:3",
                                             "--size", "20", "--max-length", "66", "-o", directory / "best.json"});
  CHECK(summary["states"] == 34'331);
  CHECK(summary["transitions"] == 114'618);
  const Runs runs = read_runs(directory / "best.json");
  CHECK(runs.size() == 20);
  CHECK(std::ranges::max(runs, {}, &Arguments::size).size() <= 66);
  CHECK(collect_tuples(runs, 3).size() >= 500);
  CHECK(summary["rank"] == collect_tuples(runs, 3).size());
  CHECK(summary["feasible"] == 741);
  CHECK(run_and_read_summary({"ensemble", get_sample_path("abp"), "--criterion", "consecutive:2"})["rank"] == 101);
}

TEST_CASE("feasible goals are those of all runs, and an ensemble with no size covers them") {
  const TemporaryDirectory directory;
  CHECK(run_and_read_summary({"sample", get_sample_path("morning"), "FailShoes", "--all", "-o",
                              directory / "all.json"})["tests"] == 160);
  const Runs all = read_runs(directory / "all.json");
  CHECK(std::set(all.begin(), all.end()).size() == 160);
  const std::map<std::string, std::function<std::set<Arguments>(const Runs&)>> criteria{
      {"actions", [](const Runs& runs) { return collect_tuples(runs, 1); }},
      {"consecutive:3", [](const Runs& runs) { return collect_tuples(runs, 3); }},
      {"ordered:2", collect_ordered_pairs}};
  for (const auto& [criterion, collect_goals] : criteria) {
    const Json summary = run_and_read_summary({"ensemble", get_sample_path("morning"), "FailShoes", "--criterion",
                                               criterion, "--with-arguments", "-o", directory / "few.json"});
    const Runs few = read_runs(directory / "few.json");
    INFO(criterion);
    CHECK(summary["feasible"] == collect_goals(all).size());
    CHECK(collect_goals(few) == collect_goals(all));
    CHECK(std::ranges::all_of(few, [&](const Arguments& run) { return std::ranges::count(all, run) == 1; }));
    CHECK(few.size() < 30);
  }
  CHECK(run_and_read_summary({"ensemble", get_sample_path("bst"), "Keys0To3"})["rank"] == 520);
  CHECK(run_and_read_summary({"ensemble", get_sample_path("bst"), "Keys0To3", "--criterion", "states"})["rank"] == 65);
  CHECK(run_and_read_summary({"ensemble", get_sample_path("files"), "Sessions", "--criterion", "requirements", "-o",
                              directory / "few.json"})["rank"] == 6);
  CHECK(run_and_read_summary({"run", get_sample_path("files"), "--suite",
                              directory / "few.json"})["coverage"]["requirements"]["covered"] == 6);
}

TEST_CASE("Cord goals share runs where they can, and those that no run covers are named") {
  const CommandResult run =
      run_cordon({"ensemble", get_sample_path("morning"), "Assumed", "--criterion",
                  "goals:FullBreakfast,TidyAfterLeaving", "--goal", "...; Wear(\"shoes\"); Wear(\"shirt\"); ...",
                  "--goal", "...; Wear(\"shoes\"); ...; Wear(\"socks\"); ..."});
  CHECK_THAT(run.output, Contains("rank 3 of 3") &&
                             Contains("no run can meet 1 goal:\n  ...; Wear(\"shoes\"); ...; Wear(\"socks\")") &&
                             Contains("Assumed: 2 tests"));
}

TEST_CASE("a user's ranking is searched genetically, or exhaustively when that is small") {
  CHECK(run_and_read_summary({"ensemble", get_sample_path("morning"), "Dressing", "--criterion", "rank:shirt", "--size",
                              "4"})["rank"] == 16);
  CHECK_THAT(
      run_cordon({"ensemble", get_sample_path("morning"), "Dressing", "--criterion", "rank", "--size", "2"}).output,
      Contains("rank 8, the best among all 120 runs"));
  CHECK_THAT(run_cordon({"ensemble", get_sample_path("morning"), "Dressing", "--criterion", "rank:hat"}).output,
             Contains("they are shirt"));
  const TemporaryDirectory directory;
  directory.write_file("ab.cord", "config Main { action void A(); action void B(); }");
  CHECK_THAT(
      run_cordon({"ensemble", directory.path, "A; A; A | A; A; B | B; B; A", "--criterion", "variety", "--size", "2"})
          .output,
      Contains("rank 6,") && Contains("A(); A(); B()\n") && Contains("B(); B(); A()\n"));
}

TEST_CASE("samples are uniform over runs, and not over steps") {
  const TemporaryDirectory directory;
  directory.write_file("ab.cord", "config Main { action void A(); action void B(); action void C(); }");
  // A quarter of the runs start with A, with or without a cycle.
  for (const auto& [machine, length] : {std::pair("A; (A | B){12} | B; (A | B | C); (A | B){12}", "14"),
                                        {"A; (A | B)*; C | B; (A | B | C); (A | B)*; C", "16"}}) {
    REQUIRE(run_cordon({"sample", directory.path, machine, "--size", "2000", "--max-length", length, "-o",
                        directory / "s.json"})
                .exit_status == 0);
    const Runs runs = read_runs(directory / "s.json");
    CHECK(std::set(runs.begin(), runs.end()).size() == 2000);
    const double share = length == std::string("14") ? 0.25 : 0.4;
    CHECK(std::ranges::count(runs, std::string("A()"), [](const Arguments& run) { return run.front(); }) ==
          Approx(2000 * share).epsilon(0.12));
  }
  CHECK(run_and_read_summary({"sample", directory.path, "(A | B){100}"})["runs"] == "1267650600228229401496703205376");
}

TEST_CASE("samples of an infinite machine can be appended to, run and selected from, until the model changes") {
  const TemporaryDirectory stack(get_sample_path("stack"));
  const Arguments command{"sample", stack.path, "Program",        "--size",   "20", "--max-length",
                          "12",     "--set",    "StateBound=500", "--append", "-o", stack / "s.json"};
  run_and_read_summary(command);
  const Runs first = read_runs(stack / "s.json");
  CHECK(run_and_read_summary(command)["added"] == 20);
  const Runs both = read_runs(stack / "s.json");
  CHECK(std::set(both.begin(), both.end()).size() == 40);
  CHECK(Runs(both.begin(), both.begin() + 20) == first);
  CHECK(run_and_read_summary({"run", stack.path, "--suite", stack / "s.json"})["passed"] == 40);
  CHECK(run_and_read_summary({"ensemble", stack.path, "Program", "--criterion", "consecutive:4", "--pool", "200",
                              "--set", "StateBound=500"})["rank"] == 16);

  const std::string before = read_file(stack / "s.json");
  stack.replace_in_file("model.cpp", "return top;", "return -top;");
  const CommandResult rejected = run_cordon(command);
  CHECK(rejected.exit_status == 2);
  CHECK_THAT(rejected.output, Contains("the model has changed"));
  CHECK(read_file(stack / "s.json") == before);
}

TEST_CASE("the code criterion takes every branch of the tree in a few steps") {
  const TemporaryDirectory tree(get_sample_path("bst"));
  const Json summary =
      run_and_read_summary({"ensemble", tree.path, "Keys0To3", "--criterion", "code", "-o", tree / "tests.cpp"});
  CHECK(summary["tests"] <= 3);
  CHECK(summary["steps"] <= 25);
  CHECK(summary["uncovered"].empty());
  compile_tests(tree, "--coverage " CATCH_MAIN_LIBRARY);
  const CommandResult gcov = run_shell("cd " + tree.path + " && ./tests > /dev/null && gcov -b -j -t tests*.gcda");
  const std::vector<bool> taken = read_taken_tree_branches(Json::parse(gcov.output));
  CHECK(taken.size() > 20);
  CHECK(std::ranges::count(taken, false) == 0);
  tree.write_file("more.cord", summary["cord"]);
  CHECK(run_and_read_summary({"run", tree.path, "Covering1"})["failed"] == 0);
  CHECK_THAT(run_and_read_summary({"ensemble", tree.path, "Keys0To2", "--criterion", "code"})["uncovered"].dump(),
             Contains("bst.hpp:30: never runs"));
  CHECK(run_and_read_summary({"ensemble", get_sample_path("wiper"), "--criterion", "code"})["rank"] > 20);
}

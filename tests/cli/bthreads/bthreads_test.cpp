#include "harness/harness.hpp"
#include "models/random_threads/scripts.hpp"

using namespace harness;

namespace {

using Traces = std::set<std::string>;

std::string select_threads(const std::string& threads) {
  return "construct model program where Features = \"" + threads + '"';
}

void add_runs(const Json& graph, const Json& state, const std::string& trace, Traces& runs) {
  bool has_ended = true;
  for (const Json& step : graph["transitions"]) {
    if (step["from"] != state) continue;
    has_ended = false;
    add_runs(graph, step["to"], trace + replace_all(step["label"], "()", "") + ' ', runs);
  }
  if (has_ended) runs.insert(trace + (graph["states"][state.get<std::size_t>()].contains("error") ? "halt" : "end"));
}

Traces list_runs(const Json& graph) {
  Traces runs;
  add_runs(graph, 0, "", runs);
  return runs;
}

/// A thread of scripts.hpp with explicit state, for the naive interpreter.
struct NaiveThread {
  std::vector<ScriptStatement> statements;
  std::size_t step_count = 0;
  int sum = 0;

  ScriptStatement get_statement() const {
    return step_count < 2 * statements.size() ? statements[step_count % statements.size()] : ScriptStatement();
  }
};

void add_naive_runs(const std::vector<NaiveThread>& threads, const std::string& trace, Traces& runs) {
  bool has_ended = true;
  for (int event = 0; event < event_count; ++event) {
    const auto is_in_any_set = [&](unsigned ScriptStatement::* set) {
      return std::ranges::any_of(threads, [&](const NaiveThread& thread) {
        return contains_event(thread.get_statement().*set, event, thread.sum);
      });
    };
    if (!is_in_any_set(&ScriptStatement::request) || is_in_any_set(&ScriptStatement::block)) continue;
    std::vector<NaiveThread> next = threads;
    for (NaiveThread& thread : next) {
      if (!contains_event(thread.get_statement().request | thread.get_statement().wait, event, thread.sum)) continue;
      thread.sum += thread.get_statement().records_event ? event : 0;
      ++thread.step_count;
    }
    has_ended = false;
    add_naive_runs(next, trace + "Tick(" + std::to_string(event) + ") ", runs);
  }
  if (has_ended) runs.insert(trace + "end");
}

}  // namespace

TEST_CASE("the morning's machines have the runs that BPjs finds, in no more states") {
  const std::vector<std::tuple<const char*, int, Size>> machines{
      {"Plain", 1, {5, 4}},         {"WithCoffee", 10, {13, 18}},    {"CoffeeBeforeOut", 9, {12, 16}},
      {"Dressing", 120, {31, 51}},  {"Regulated", 71, {36, 52}},     {"Assumed", 60, {27, 39}},
      {"FailShoes", 160, {32, 52}}, {"FailSocks", 22'784, {83, 183}}};
  for (const auto& [name, runs, max_size] : machines) {
    const Json summary = run_and_read_summary({"sample", get_sample_path("morning"), name}, runs == 71 ? 1 : 0);
    INFO(name);
    CHECK(summary["runs"] == runs);
    CHECK(summary["states"] <= max_size.first);
    CHECK(summary["transitions"] <= max_size.second);
  }
  CHECK_THAT(run_cordon({"sample", get_sample_path("morning"), "Regulated"}).output,
             Contains("71 complete runs, of which 11 end in an error") &&
                 Contains("the thread 'regulation' halts: socks went on over shoes"));
}

TEST_CASE("the rainy-day suite catches an app that lets shoes go on first") {
  const TemporaryDirectory morning(get_sample_path("morning"));
  morning.replace_in_file("app.hpp", "&& !has(\"socks\")", "&& !has(\"awake\")");
  CHECK(run_and_read_summary({"run", morning.path, "Assumed"})["failed"] == 0);
  CHECK(run_and_read_summary({"run", morning.path, "RainyDay"}, 1)["failures"][0]["shrunk"]["steps"].size() == 3);
}

TEST_CASE("each b-thread operator gives the expected runs") {
  const std::vector<std::pair<std::string, Traces>> cases{
      {"a, aa", {"A A end"}},
      {"pay, no_dear_pay", {"Pay(1)/_ end", "Pay(2)/_ A end"}},
      {"a, b, only_b_first", {"B A end"}},
      {"ended, stop", {"A B FullStop end", "A FullStop B end", "FullStop end"}},
      {"scoped, c", {"A B C Mark(\"on\") end", "A B Mark(\"on\") C end"}},
      {"scoped, stop, b_first", {"FullStop Mark(\"on\") end"}},
      {"choices, no_small", {"Maybe(\"any\", false) end", "Maybe(\"any\", true) Select(\"size\", 2) A A end"}},
      {"parent", {"C A B end", "C B A end"}},
      {"counter", {"A A C end", "A B end", "B A end", "B B C end"}},
      {"late_reader", {"A C FullStop end", "B C end"}},
      {"countdown", {"A A B end"}},
      {"aa, b, take_turns", {"A B A end", "B A end"}},
      {"ever_a, one_a", {"A end"}},
      {"aa, b, one_a_until_b", {"A B A end", "B A A end"}},
      {"abacaa, one_a_after_b", {"A B A C A A end"}},
      {"aa, b, one_a_after_b", {"A A B end", "A B A end", "B A end"}},
      {"a, c, lifted", {"C A end"}},
      {"a, b, refined", {"A FullStop FullStop B end", "B A FullStop FullStop end"}},
      {"a, c, no_c, fragile", {"A end"}},
      {"pay, Till", {"Pay(1)/1 end", "Pay(3)/3 A A end"}}};
  for (const auto& [threads, runs] : cases) {
    INFO(threads);
    CHECK(list_runs(explore_to_json(get_model_path("bthread_operators"), select_threads(threads))) == runs);
  }
  CHECK(list_runs(
            explore_to_json(get_model_path("bthread_operators"), select_threads("pay") + ", Scope = \"Forms, Till\""))
            .size() == 2);
  CHECK(get_graph_size(explore_to_json(get_model_path("bthread_operators"), select_threads("breeder"))) == Size{2, 3});
  CHECK(list_runs(explore_to_json(get_model_path("bthread_operators"), select_threads("all_but_b"))) ==
        Traces{"A end", "C end"});
  CHECK(get_graph_size(explore_to_json(get_model_path("bthread_operators"), select_threads("many"))) ==
        Size{1024, 5120});
  CHECK(list_runs(explore_to_json(get_model_path("bthread_operators"), "B; A || " + select_threads("a, b"))) ==
        Traces{"B A end"});
}

TEST_CASE("threads with loops, counters and heap-allocated locals match a naive interpreter") {
  std::size_t total = 0;
  for (int program = 0; program < program_count; ++program) {
    std::vector<NaiveThread> threads;
    std::string names = "bystander";
    for (int thread = program * threads_per_program; threads.size() < threads_per_program; ++thread) {
      threads.push_back({generate_script(thread)});
      names += ", t_" + std::to_string(thread);
    }
    Traces expected;
    add_naive_runs(threads, "", expected);
    total += expected.size();
    INFO(names);
    CHECK(list_runs(explore_to_json(get_model_path("random_threads"), select_threads(names))) == expected);
    if (program < 6)
      CHECK(list_runs(explore_to_json(get_model_path("random_threads"), select_threads(names), {"-D", "ENDLESS"})) ==
            expected);
  }
  CHECK(total > 500);
}

TEST_CASE("b-threads are sound under AddressSanitizer, and with Clang") {
  const std::string command = " cordon explore " + get_model_path("bthread_operators") + " '" +
                              select_threads("scoped, stop, choices, parent, counter, pay, no_dear_pay, refined") +
                              "' --json";
  const CommandResult plain = run_shell(command);
  CHECK(plain.exit_status == 0);
  CHECK(run_shell("CXX=clang++-22" + command).output == plain.output);
  const TemporaryDirectory directory;
  CHECK(run_shell("g++ -std=c++20 -O1 -fsanitize=address -shared -fPIC -I " SOURCE_DIRECTORY "/include " +
                  get_model_path("bthread_operators") + "/model.cpp -o " + directory / "forms.so" +
                  " && ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=1 LD_PRELOAD=\"$(g++ "
                  "-print-file-name=libasan.so) libstdc++.so.6\"" +
                  command + " --module " + directory / "forms.so")
            .output == plain.output);
}

TEST_CASE("hot ends and hot cycles are found with shortest traces, and marked") {
  const auto find_violations = [](const std::string& threads) {
    return run_and_read_summary({"check", get_model_path("bthread_operators"), select_threads(threads)},
                                1)["violations"];
  };
  const Json end = find_violations("a, b, b_due");
  REQUIRE(end.size() == 1);
  CHECK_THAT(end[0]["message"], Contains("a hot end") && Contains("the thread 'b_due' stays at 'hot wait for B'"));
  CHECK(end[0]["trace"] == Arguments{"B()", "A()"});
  const Json cycle = find_violations("ever_a, b, b_due");
  CHECK(cycle[0]["trace"] == Arguments{"A()", "A()"});
  CHECK(cycle[0]["cycle"] == 1);
  CHECK(run_cordon({"check", get_model_path("bthread_operators"), select_threads("a_b, b_due")}).exit_status == 0);
  CHECK(find_violations("eager")[0]["trace"] == Arguments{"C()"});
  CHECK(find_violations("eager, ever_a")[0]["trace"] == Arguments{"A()"});
  const Json marked = explore_to_json(get_model_path("bthread_operators"), select_threads("a, b_due"))["states"][1];
  CHECK(marked["hot"] == true);
  CHECK_THAT(marked["violation"], Contains("a hot end"));
}

TEST_CASE("a cycle is hot only if one thread is hot in all of its states") {
  const auto check_threads = [](const std::string& threads, int expected_status) {
    return run_and_read_summary({"check", get_model_path("bthread_operators"), select_threads(threads)},
                                expected_status);
  };
  for (const std::string thread : {"alternate_hot", "spawn_hot"}) {
    const Json violation = check_threads(thread, 1)["violations"][0];
    CHECK(violation["trace"] == Arguments{"A()", "B()"});
    CHECK(violation["cycle"] == 2);
  }
  check_threads("relay", 0);
}

TEST_CASE("require waits hot for its event, until another cancels that") {
  const auto [threads, expected_status] = GENERATE(table<std::string, int>({{"b", 0}, {"c", 0}, {"a", 1}}));
  CHECK(run_cordon({"check", get_model_path("bthread_operators"), select_threads(threads + ", b_unless_c")})
            .exit_status == expected_status);
}

TEST_CASE("graph images and the why command name the threads that request or block a step") {
  const TemporaryDirectory directory;
  REQUIRE(run_cordon({"explore", get_model_path("bthread_operators"), select_threads("a, aa"), "-o",
                      directory / "a.dot", "-o", directory / "a.svg"})
              .exit_status == 0);
  CHECK_THAT(read_file(directory / "a.dot"),
             Contains("color=\"#0060b0:#c45100\"") && Contains("<font color=\"#c45100\">aa</font>"));
  CHECK_THAT(run_cordon({"why", get_sample_path("morning"), "Assumed", "OpenApp; WakeUp; Wear(\"shoes\")"}).output,
             Contains("the thread 'socks_first' blocks it"));
  CHECK_THAT(run_cordon({"why", get_sample_path("morning"), "Plain", "GoOut"}).output,
             Contains("no thread requests it"));
  CHECK_THAT(run_cordon({"check", get_sample_path("morning"), select_threads("stroy")}).output,
             Contains("did you mean 'story'?"));
}

TEST_CASE("the error for a faulty thread names it") {
  const auto check_thread = [](const std::string& body, int expected_status) {
    const TemporaryDirectory directory;
    directory.write_file("model.cpp",
                         "#include <cordon/bthreads.hpp>\nusing namespace cordon; const Event A(\"A\"), B(\"B\");"
                         "\nBThread odd() {" +
                             body + "}\nCORDON_BTHREADS(Odd, odd);");
    const CommandResult run = run_cordon({"check", directory.path});
    CHECK(run.exit_status == expected_status);
    return run.output;
  };
  CHECK_THAT(check_thread("while (true) co_await request(A);", 3),
             Contains("the thread 'odd' seems never to repeat a state") && Contains("forever"));
  CHECK_THAT(
      check_thread("\n#define NEXT Event{co_await request(B)}\nint n = 1; co_await request(n < 1 ? NEXT : A);", 2),
      Contains("model.cpp:5:") && Contains("error: GCC miscompiles a co_await that follows"));
  check_thread(
      "int n = 1; auto&& e = co_await request(A); if (n > 0 && e == A) co_await request(n < 1 ? A : B); /* ? co_await "
      "*/",
      0);
  CHECK_THAT(check_thread("co_await request(EventOf<int>(\"Roll\")(std::rand()));", 2),
             Contains("the thread 'odd' acts differently"));
  CHECK_THAT(check_thread("static const Event C(\"C\"); static int count; co_await request(C); ++count; co_await "
                          "request(count == 1 ? A : B);",
                          2),
             Contains("C() resumed the thread 'odd', which wrote to") && Contains("::count'"));
  CHECK_THAT(check_thread("co_await request(A); co_await request(anyEvent());", 2),
             Contains("'odd', which requests a set that does not list its events"));
  CHECK_THAT(check_thread("int n = 0; co_await forever([&]() -> BThread { ++n; co_await request(A); });", 2),
             Contains("this body must capture nothing"));
  CHECK_THAT(run_cordon({"check", get_model_path("bthread_operators"), select_threads("empty_choice")}).output,
             Contains("select(\"none\") has no values"));
  CHECK_THAT(run_cordon({"check", get_model_path("bthread_operators"), select_threads("c, fragile")}).output,
             Contains("C() resumed the thread 'fragile', which threw std::runtime_error: not C"));
}

TEST_CASE("RuleTimeout limits a b-thread that is resumed during the search") {
  // The thread has too many states to enumerate, and hangs at a depth that the enumeration does not reach.
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"(#include <cordon/bthreads.hpp>
    using namespace cordon;
    const Event A("A"), B("B");
    BThread slow() {
      for (int step = 0; step < 20; ++step) [[maybe_unused]] const Event event = co_await request(A, B);
      for (volatile bool is_stuck = true; is_stuck;) {}
    }
    CORDON_BTHREADS(Slow, slow);)");
  directory.write_file("main.cord", R"(config Main { action all Slow; switch RuleTimeout = 0.2; }
    machine Program() : Main { construct model program }
    machine OnlyA() : Main { A* || Program })");
  const CommandResult run = run_shell("cordon explore " + directory.path + " OnlyA");
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, Contains("the thread 'slow', which does not return within RuleTimeout = 0.2 s"));
}

TEST_CASE("b-threads compile with single-letter macros defined, and can use them") {
  const TemporaryDirectory directory;
  directory.write_file("model.cpp", R"x(#include <cordon/bthreads.hpp>
    using namespace cordon;
    const EventOf<int> Tick("Tick(count)");
    BThread ticker() { co_await anyOrder(Tick(T), Tick(P), Tick(N)); }
    CORDON_BTHREADS(Ticks, ticker);)x");
  const Json graph =
      explore_to_json(directory.path, "construct model program", {"-D", "T=1", "-D", "P=2", "-D", "N=3"});
  CHECK(get_labels(graph) == std::set<std::string>{"Tick(1)", "Tick(2)", "Tick(3)"});
  CHECK(get_graph_size(graph) == Size{8, 12});
}

// These tests cover what a rule says about itself: its combinations, its feature and its ranges.

#include "harness/harness.hpp"

using namespace harness;

namespace {

using Labels = std::set<std::string>;

/// Runs commands on the model `ported`, with one more script.
class PortedProject {
 public:
  explicit PortedProject(const std::string& script = {}) { directory.write_file("more.cord", script); }

  Json explore_machine(const std::string& machine) const {
    return explore_to_json(get_model_path("ported"), machine, {"--script", directory / "more.cord"});
  }
  CommandResult run_command(const std::string& command, Arguments arguments = {}) const {
    arguments.insert(arguments.begin(), {command, get_model_path("ported"), "--script", directory / "more.cord"});
    return run_cordon(std::move(arguments));
  }

  TemporaryDirectory directory;
};

}  // namespace

TEST_CASE("a rule's own combination applies with the state, the scenario and the config") {
  const PortedProject project(R"(
      config Renamed { action void T.Open(int n, bool p, bool q) where {. Condition.IsTrue(p & n == 5); .}; }
      machine Narrow() : Renamed { construct model program })");
  CHECK(get_labels(project.explore_machine("Open || Program")).size() == 4);
  CHECK(get_labels(project.explore_machine("Raise; Open(_, true, true) || Program")) ==
        Labels{"Raise()", "Open(1, true, true)", "Open(5, true, true)"});
  CHECK(get_labels(project.explore_machine("Narrow")) == Labels{"Open(5, true, false)", "Open(5, true, true)"});
  CHECK_THAT(project.run_command("why", {"Open || Program", "Open(7, true, true)"}).output,
             Contains("<rule Open(size, a, b) of Server>:1:1: 7 is not in the domain of size"));
}

TEST_CASE("a combination reads the flags of an enum, the bits of a field, and the fields of a struct") {
  const PortedProject project(R"(
      config Flags {
        action void T.Grant(Access access) where {. Combination.Pairwise(
            access & Access.Read, access.HasFlag(Access.Lock), (uint)access >> 31); .};
        action void T.Send(Header header) where {. Combination.Pairwise(
            header.flags & 1, header.flags & 0x10000, header.is_signed); .};
        action void T.Seek(int offset) where offset in {(int)Topping.Olives};
      }
      config Deep { action void T.Send(Header h) where {. Condition.In(h.flags, 0, 1); Combination.PairwiseDeep(h); .}; }
      machine Rows() : Flags { construct model program }
      machine DeepRows() : Deep { construct model program })");
  CHECK(get_labels(project.explore_machine("Grant || Rows")).size() == 4);
  CHECK(get_labels(project.explore_machine("Send || Rows")).size() == 4);
  CHECK(get_labels(project.explore_machine("DeepRows")).size() == 4);
  CHECK(get_labels(project.explore_machine("Seek || Rows")) == Labels{"Seek(2)"});
}

TEST_CASE("programs of different features share one state") {
  const PortedProject project(R"(
      machine Up() : Main { construct model program where Features = "Up" }
      machine Down() : Main { construct model program where Features = "Down" }
      machine Both() : Main { construct model program where Features = "Up, Down" })");
  CHECK(get_accepted_traces(project.explore_machine("(Raise; Read || Up); (Read; Lower; Ring(true) || Down)")) ==
        Labels{"Raise(); Read()/1; Read()/-1; Lower(); Ring(true)"});
  CHECK(get_labels(project.explore_machine("Raise | Lower | Ring(true) || Down")) == Labels{"Lower()", "Ring(true)"});
  for (const std::string program : {"Both", "Program"})
    CHECK(get_labels(project.explore_machine("Raise; Read || " + program)) ==
          Labels{"Raise()", "Read()/1", "Read()/-1"});
  CHECK(get_labels(project.explore_machine("(construct accepting paths for Raise; Read || Up) || ...")) ==
        Labels{"Raise()", "Read()/1"});
  CHECK_THAT(project.run_command("lint", {"construct model program where Features = \"Dwon\""}).output,
             Contains("did you mean 'Down'?"));
}

TEST_CASE("a rule's range is a domain, which is narrowed before it is enumerated") {
  const PortedProject project(R"(
      config Small { action void T.Seek(int offset) where {. Condition.IsTrue(offset < 2); .}; }
      machine Narrow() : Small { construct model program })");
  CHECK(get_labels(project.explore_machine("Move || Program")) == Labels{"Move(-1)", "Move(0)", "Move(1)"});
  CHECK(get_labels(project.explore_machine("Seek({-1..1, 2147483647}) || Program")) ==
        Labels{"Seek(0)", "Seek(1)", "Seek(2147483647)"});
  CHECK(get_labels(project.explore_machine("Narrow")) == Labels{"Seek(0)", "Seek(1)"});
  CHECK_THAT(project.run_command("why", {"Move || Program", "Move(2)"}).output, Contains("{-1..1}"));
}

TEST_CASE("an overload needs no rule if the rule has a declaration of its own") {
  const PortedProject project(R"(
      config Bells { action void T.Ring(); action void T.Ring(bool loud); action void T.Ring(string tune); }
      machine Tower() : Bells { construct model program }
      machine SetUp() : Bells { Ring(); Ring("a") })");
  CHECK(get_labels(project.explore_machine("Tower")) == Labels{"Ring(false)", "Ring(true)"});
  CHECK(get_graph_size(project.explore_machine("SetUp")) == Size(3, 2));
  CHECK_THAT(project.run_command("lint").output, Contains("0 warnings"));
  const std::string base = "config Base { action void T.Ring(bool loud); } ";
  CHECK_THAT(PortedProject(base + "config C : Base { action void T.Ring(int loud); }").run_command("lint").output,
             Contains("with no rule") && Contains("1 warning"));
  CHECK(PortedProject(base + "config C { action int T.Ring(bool loud); }").run_command("lint").exit_status == 2);
}

TEST_CASE("an event outside its rule's range is not allowed in a log") {
  const PortedProject project(R"(
      config Small { action void T.Progress(int size) where size in {1}; }
      machine Narrow() : Small { construct model program })");
  const auto validate_size = [&](const std::string& size) {
    project.directory.write_file("log.txt", "Progress(" + size + ")");
    return project.run_command("run", {"Narrow", "--trace", project.directory / "log.txt"}).exit_status;
  };
  CHECK(validate_size("1") == 0);
  CHECK(validate_size("-1") == 1);
  CHECK(validate_size("7") == 0);
}

TEST_CASE("under 'action all', a scenario's 'event' makes an action an event") {
  const PortedProject project("machine M() : Main { (Ring(true); event Notify(true) || Program); event Done(1) }");
  const Json graph = project.explore_machine("M");
  Labels events;
  for (const Json& transition : graph["transitions"]) {
    if (transition.value("event", false)) events.insert(transition["label"].get<std::string>());
  }
  CHECK(events == Labels{"Notify(true)", "Done(1)"});
}

#include "harness/diagrams.hpp"

#include <random>

using namespace harness;

namespace {

/// Runs `check`, and returns "RULE at ELEMENT" for each finding.
Arguments list_findings(const std::string& file, int expected_status) {
  Arguments found;
  const Json summary = run_and_read_summary({"check", file}, expected_status);
  for (const Json& finding : summary["findings"])
    found.push_back(finding["rule"].get<std::string>() + " at " + finding["element"].get<std::string>());
  return found;
}

/// Generates cases for `xml`, checks that they cover all flows and pass, and returns their count.
std::size_t count_covering_cases(const std::string& xml) {
  const TemporaryDirectory directory;
  directory.write_file("p.bpmn", xml);
  INFO(xml);
  const Json generated = run_and_read_summary({"generate", directory / "p.bpmn"});
  CHECK(generated["uncovered"] == Json::array());
  CHECK(run_and_read_summary({"run", directory / "p.bpmn"})["passed"] == generated["tests"]);
  return generated["tests"];
}

std::string make_choice(const std::string& condition) {
  return make_flows("start job1 xor end1: " + condition + "\nxor end2",
                    make_element("exclusiveGateway", "xor", "", "default='xor-end2'"));
}

std::string make_mapping(const std::string& direction, const std::string& source, const std::string& target) {
  return "<z:ioMapping><z:" + direction + " source='" + source + "' target='" + target + "'/></z:ioMapping>";
}

/// A random acyclic net, with its nodes in topological order. Its token game is an oracle that is independent of the
/// engine.
struct RandomNet {
  explicit RandomNet(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::size_t> open_outputs{0};
    for (std::size_t count = 4 + (random() % 7); names.size() < count || !open_outputs.empty();) {
      const std::string kind = names.size() >= count ? "end" : Arguments{"job", "xor", "and"}[random() % 3];
      const bool is_join = (kind == "xor" || kind == "and") && open_outputs.size() > 1 && random() % 3 != 0;
      for (int input = 0; input < (is_join ? 2 : 1); ++input) {
        const std::size_t from = random() % open_outputs.size();
        if (std::ranges::count(arcs, std::pair(open_outputs[from], names.size())) != 0) continue;
        arcs.emplace_back(open_outputs[from], names.size());
        open_outputs.erase(open_outputs.begin() + static_cast<std::ptrdiff_t>(from));
      }
      open_outputs.insert(open_outputs.end(), kind == "end" ? 0 : (kind == "job" || is_join ? 1 : 2), names.size());
      names.push_back(kind + std::to_string(names.size()));
    }
  }

  std::string format_flows() const {
    std::string text;
    std::set<std::size_t> decided;
    for (const auto& [from, to] : arcs) {
      const bool is_decision = names[from].starts_with("xor") && std::ranges::count(arcs, from, &Arc::first) > 1;
      const std::string variable = "v" + std::to_string(from);
      text += names[from] + ' ' + names[to] +
              (is_decision ? ": = " + (decided.insert(from).second ? variable : "not(" + variable + ')') : "") + '\n';
    }
    return text;
  }

  /// Returns whether, for every combination of decisions, no node is passed twice and no join is left waiting.
  bool is_sound() const {
    for (unsigned choices = 0; choices < 1U << names.size(); ++choices) {
      std::map<Arc, int> tokens;
      for (std::size_t node = 0; node < names.size(); ++node) {
        int arrived = node == 0 ? 1 : 0;
        for (const Arc& arc : arcs) arrived += arc.second == node ? tokens[arc] : 0;
        const auto required_count = names[node].starts_with("and") ? std::ranges::count(arcs, node, &Arc::second) : 1;
        if (arrived != 0 && arrived != required_count) return false;
        unsigned branch_index = 0;
        const bool is_decision = names[node].starts_with("xor") && std::ranges::count(arcs, node, &Arc::first) > 1;
        for (const Arc& arc : arcs) {
          if (arc.first == node)
            tokens[arc] = arrived != 0 && (!is_decision || branch_index++ == ((choices >> node) & 1U)) ? 1 : 0;
        }
      }
    }
    return true;
  }

  using Arc = std::pair<std::size_t, std::size_t>;
  Arguments names{"start"};
  std::vector<Arc> arcs;
};

}  // namespace

TEST_CASE("each faulty order has its one finding, at its element and with a trace to it") {
  CHECK(list_findings(get_sample_path("order"), 0).empty());
  for (const auto& [rule, element] : std::map<std::string, std::string>{{"deadlock", "join"},
                                                                        {"unsynchronised", "join"},
                                                                        {"never-runs", "approve"},
                                                                        {"cannot-finish", "reject"},
                                                                        {"overlap", "size"},
                                                                        {"no-default", "size"},
                                                                        {"misspelt-variable", "has_stock"}}) {
    const std::string file = get_sample_path("faulty-orders/" + rule + ".bpmn");
    CHECK(list_findings(file, 1) == Arguments{std::string(rule).append(" at ").append(element)});
    CHECK_THAT(run_cordon({"check", file}).output, Contains("2. Complete 'Check stock' (check)"));
  }
  const TemporaryDirectory directory;
  CHECK(run_cordon({"check", get_sample_path("faulty-orders"), "-o", directory / "found.sarif"}).exit_status == 1);
  const Json sarif = Json::parse(read_file(directory / "found.sarif"));
  CHECK(sarif["version"] == "2.1.0");
  REQUIRE(sarif["runs"][0]["results"].size() == 7);
  const Json& deadlock = sarif["runs"][0]["results"][1];
  CHECK(deadlock["ruleId"] == "deadlock");
  CHECK(deadlock["locations"][0]["physicalLocation"]["region"]["startLine"] == 41);
  CHECK(deadlock["codeFlows"][0]["threadFlows"][0]["locations"].size() == 4);
}

TEST_CASE("check agrees with a token game on random diagrams, and the sound ones are covered") {
  const TemporaryDirectory directory;
  int sound_count = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const RandomNet net(seed);
    INFO(net.format_flows());
    directory.write_file("p.bpmn", make_diagram(make_flows(net.format_flows())));
    const CommandResult run = run_cordon({"check", directory / "p.bpmn"});
    REQUIRE((!run.output.contains("[deadlock]") && !run.output.contains("[unsynchronised]")) == net.is_sound());
    if (net.is_sound()) {
      ++sound_count;
      count_covering_cases(make_diagram(make_flows(net.format_flows())));
    }
  }
  CHECK(sound_count > 30);
  CHECK(sound_count < 130);
}

TEST_CASE("input values are found for both branches of each form of condition") {
  for (const std::string condition : {"= ok",
                                      "= not(ok)",
                                      "= a.b.c = \"x\"",
                                      "= n >= 10 and n < 11",
                                      "= 0.5 < score",
                                      "= score > 0 and score < 1",
                                      "= x != null",
                                      "= x != null and x.n > 3",
                                      "= is defined(x)",
                                      "= list contains(tags, \"red\")",
                                      "= list contains([\"a\", \"b\"], x)",
                                      "= x in (\"a\", \"b\")",
                                      "= n in [3..5)",
                                      "= n between 7 and 9",
                                      "= some r in risks satisfies r.level = \"high\"",
                                      "= every r in risks satisfies r > 2",
                                      "= matches(id, \"^[A-Z]{2}-\\\\d+$\")",
                                      "= contains(lower case(s), \"urgent\")",
                                      "= count(items) > 2",
                                      "= count(items[price > 10]) >= 2",
                                      "= items[1].n = 4",
                                      "= a > b",
                                      "= a * 2 + b > 100",
                                      "= (if vip then 1 else 2) = 1",
                                      "= string length(s) > 3",
                                      "= date(due) < date(\"2026-01-01\")",
                                      "= date and time(due) > now()",
                                      "= starts with(s, \"A\") or ends with(t, \"z\")",
                                      "= get or else(n, 0) > 1",
                                      "= sum(xs) > 5",
                                      "= a > b and b > c",
                                      "= date(d).year = 2030",
                                      "= date(d).weekday > 5",
                                      "= date and time(t).hour < 9",
                                      "= duration(p).days > 2",
                                      "= sum(items.price) > 100",
                                      "= date(a) < date(b)",
                                      "= date and time(due) - now() < duration(\"P2D\")",
                                      "= date(d) + duration(\"P1M\") > today()",
                                      "${ok}",
                                      "#{!ok && n gt 3}",
                                      "${a.b == 'x'}",
                                      "${empty s}",
                                      "${s != null}",
                                      "${tags.contains('x') and list.size() > 1}",
                                      "${json.prop('age').numberValue() >= 21}",
                                      "${execution.getVariable('x') == 3}",
                                      "${n % 2 == 0 ? a : b}"}) {
    INFO(condition);
    CHECK(count_covering_cases(make_diagram(make_choice(condition))) == 2);
  }
  std::string long_condition = "= v0";
  for (int i = 1; i < 20; ++i) long_condition += " and v" + std::to_string(i);
  CHECK(count_covering_cases(make_diagram(make_choice(long_condition))) == 2);
}

TEST_CASE("input values are found for each form of assignee") {
  for (const std::string assignee :
       {"demo", "= who", "= order.owner.name", "= \"user-\" + who", "= lower case(who)", "= people[1]",
        "= people[1].name", "= if urgent then boss else clerk", "= string(id)", "= first + \".\" + last",
        "= get or else(who, \"demo\")", "= mystery(who)"}) {
    INFO(assignee);
    const std::string task =
        make_element("userTask", "ask",
                     make_extension_elements("<z:userTask/><z:assignmentDefinition assignee='" + assignee +
                                             "' candidateGroups='= [team, \"all\"]'/>"));
    CHECK(count_covering_cases(make_diagram(make_flows("start job1 ask end", task))) == 1);
  }
}

TEST_CASE("generated cases cover every flow of each kind of element") {
  const std::string event_gateway = make_element("eventBasedGateway", "race") +
                                    make_element("intermediateCatchEvent", "msg", message_definition) +
                                    make_element("intermediateCatchEvent", "late", make_timer_definition("PT1H")) +
                                    make_element("intermediateCatchEvent", "sig", signal_definition);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start race msg end1\nrace late end2\nrace sig end3", event_gateway))) == 3);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start or1 job1: = a\nor1 job2: = b\njob1 or2\njob2 or2 job3 end"))) == 1);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 end1\nremind job2 end2\nlate end3",
                                    make_boundary_event("remind", "job1", make_timer_definition("R/P1D"), false) +
                                        make_boundary_event("late", "job1", make_timer_definition("P7D"))))) == 2);

  const std::string throwing =
      make_flows("start2 job1 xor end2: = ok\nxor fail: = not(ok)", make_element("endEvent", "fail", error_definition));
  CHECK(count_covering_cases(make_diagram(make_flows(
            "start sub end1\ncaught end3", make_element("subProcess", "sub", throwing) +
                                               make_boundary_event("caught", "sub", error_definition)))) == 2);
  const std::string call =
      make_element("callActivity", "call", make_extension_elements("<z:calledElement processId='child'/>"));
  CHECK(count_covering_cases(make_diagram(
            make_flows("start call end1\ncaught end3", call + make_boundary_event("caught", "call", error_definition)),
            make_element("process", "child", throwing))) == 2);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start call xor end1: = ok\nxor end2: = not(ok)\nlate end3",
                                    call + make_boundary_event("late", "call", make_timer_definition("PT1H"))))) == 3);
  CHECK(count_covering_cases(make_diagram(make_flows(
            "start rule xor end1: = risk.high\nxor end2: = not(risk.high)",
            make_element("businessRuleTask", "rule",
                         make_extension_elements("<z:calledDecision decisionId='d' resultVariable='risk'/>"))))) == 2);
  CHECK(count_covering_cases(make_diagram(
            make_flows("start job1 xor end1: = ok\nxor end2: = not(ok)",
                       make_service_task("job1", make_mapping("output", "= response.status = 200", "ok"))))) == 2);

  const std::string handler =
      make_flows("on job2 end2", make_element("startEvent", "on", message_definition, "isInterrupting='false'"));
  CHECK(count_covering_cases(make_diagram(make_flows(
            "start job1 end1", make_element("subProcess", "side", handler, "triggeredByEvent='true'")))) == 1);
  const std::string multi_instance =
      make_element("multiInstanceLoopCharacteristics", "",
                   make_extension_elements("<z:loopCharacteristics inputCollection='= lines' inputElement='line' "
                                           "outputCollection='all' outputElement='= fine'/>"));
  CHECK(count_covering_cases(make_diagram(make_flows(
            "start sub end",
            make_element("subProcess", "sub",
                         multi_instance +
                             make_flows("start2 xor job1: = line.n > 5\nxor end2: = line.n <= 5\njob1 end3"))))) == 2);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 xor end1: = list contains(all, false)\nxor end2",
                                    make_service_task("job1", "", multi_instance) +
                                        make_element("exclusiveGateway", "xor", "", "default='xor-end2'")))) == 2);

  const std::string counting =
      make_element("startEvent", "start", make_extension_elements(make_mapping("output", "= 0", "n"))) +
      make_service_task("job1", make_mapping("output", "= n + 1", "n"));
  CHECK(count_covering_cases(make_diagram(make_flows("start job1 xor job1: = n < 3\nxor end: = n >= 3", counting))) ==
        1);
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 xor job1: = n < most\nxor end: = n >= most", counting))) == 1);
  const std::string due = make_element("timerEventDefinition", "",
                                       make_element("timeDate", "", "= date and time(due) - duration(\"P1D\")"));
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 end1\nlate end2", make_boundary_event("late", "job1", due)))) == 2);
  const std::string links = make_element("intermediateThrowEvent", "out", "<linkEventDefinition name='L'/>") +
                            make_element("intermediateCatchEvent", "in", "<linkEventDefinition name='L'/>");
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 out\nin xor end1: = ok\nxor end2: = not(ok)", links))) == 2);
  const std::string undo = make_boundary_event("undo", "job1", "<compensateEventDefinition/>") +
                           make_element("serviceTask", "refund", "", "isForCompensation='true'") +
                           make_element("association", "a", "", "sourceRef='undo' targetRef='refund'") +
                           make_element("intermediateThrowEvent", "back", "<compensateEventDefinition/>");
  CHECK(count_covering_cases(make_diagram(make_flows("start job1 back end", undo))) == 1);
  CHECK(count_covering_cases(make_diagram(make_flows(
            "start tools end", make_element("adHocSubProcess", "tools",
                                            make_extension_elements("<z:taskDefinition type='agent'/>") +
                                                make_flows("job1 job2") + make_service_task("job3"))))) == 2);

  const std::string starts = make_element("startEvent", "by_message", "<messageEventDefinition messageRef='go'/>") +
                             make_element("startEvent", "by_signal", signal_definition) +
                             make_element("startEvent", "by_timer", make_timer_definition("R/PT1H"));
  CHECK(count_covering_cases(
            make_diagram(make_flows("start job1 end\nby_message job1\nby_signal job1\nby_timer job1", starts))) == 4);
}

TEST_CASE("an unsupported element or expression is reported, and is never approximated") {
  const TemporaryDirectory directory;
  for (const auto& [content, element] : std::map<std::string, std::string>{
           {make_flows("start odd end", make_element("complexGateway", "odd")), "odd"},
           {make_flows("start odd end", make_element("task", "odd", "<standardLoopCharacteristics/>")), "odd"},
           {make_choice("${bean.isFine(order)}"), "xor-end1"},
           {make_choice("= day of week(today()) = \"Monday\""), "xor-end1"},
           {make_choice("= n == 1"), "xor-end1"},
           {make_flows("start job1 xor end1: = n > 1\nxor end2: = n <= 1",
                       make_service_task("job1", make_mapping("output", "= random number()", "n"))),
            "xor"}}) {
    directory.write_file("p.bpmn", make_diagram(content));
    INFO(content);
    CHECK(std::ranges::count(list_findings(directory / "p.bpmn", 2), "unsupported at " + element) == 1);
    const CommandResult run = run_cordon({"generate", directory / "p.bpmn"});
    CHECK(run.exit_status == 2);
    CHECK_THAT(run.output, Contains(element));
  }
  CHECK(!fs::exists(directory / "test-cases"));
}

TEST_CASE("a flow that no input values select is listed, and gets no case") {
  const CommandResult run = run_cordon({"generate", get_sample_path("faulty-orders/never-runs.bpmn"), "--dry-run"});
  CHECK_THAT(run.output, Contains("'yes' (large): no data was found that chooses '= amount > 1000 and amount < 100'") &&
                             !Contains("Approve"));
  CHECK(!fs::exists(get_sample_path("faulty-orders/test-cases")));
}

TEST_CASE("a flow whose input values may merely not have been found is a warning") {
  const TemporaryDirectory directory;
  directory.write_file("p.bpmn", make_diagram(make_choice("= n * n = 1369")));
  CHECK(list_findings(directory / "p.bpmn", 0) == Arguments{"no-data at end1"});
}

TEST_CASE("an invalid file gets an error with its location and cause") {
  const TemporaryDirectory directory;
  directory.write_file("secret", "the secret");
  const std::string valid_xml = make_diagram(make_flows("start job1 end"));
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {valid_xml.substr(0, 300), "p.bpmn:1:291: error: this is not well-formed XML"},
           {"", "not well-formed XML"},
           {"<!DOCTYPE d [<!ENTITY x SYSTEM 'secret'>]>" + replace_all(valid_xml, "id='end'", "id='end' name='&x;'"),
            "declares an entity"},
           {replace_all(valid_xml, "targetRef='job1'", "targetRef='job2'"),
            "the targetRef of start-job1 is 'job2', and there is no such element"},
           {make_diagram(make_flows("start job1 end",
                                    make_boundary_event("b", "job1", "<errorEventDefinition errorRef='gone'/>"))),
            "the errorRef of b is 'gone'"},
           {replace_all(valid_xml, "id='end'", "id='job1'"), "two elements have the id 'job1'"},
           {replace_all(valid_xml, "id='end'", "id='end' name='\xE9'"), "not UTF-8"},
           {"<definitions/>", "the file has no process"},
           {make_diagram(make_flows("job1 end")), "has no start event"}}) {
    directory.write_file("p.bpmn", text);
    const CommandResult run = run_cordon({"check", directory / "p.bpmn"});
    CHECK(run.exit_status == 2);
    CHECK_THAT(run.output, Contains(message) && !Contains("the secret"));
  }
}

TEST_CASE("parallel branches give three states each, on any number of threads") {
  const TemporaryDirectory directory;
  std::string lines = "start and1\nand2 end\n";
  for (char branch = 'a'; branch < 'h'; ++branch)
    lines += std::string("and1 job1") + branch + " job2" + branch + " and2\n";
  directory.write_file("p.bpmn", make_diagram(make_flows(lines)));
  CHECK(run_and_read_summary({"check", directory / "p.bpmn"})["states"] == 2187 + 1);
  CHECK(explore_to_json(directory / "p.bpmn", "Process", {"--threads", "1"}) ==
        explore_to_json(directory / "p.bpmn", "Process", {"--threads", "3"}));
  CHECK(run_cordon({"generate", directory / "p.bpmn", "--set", "StateBound=100"}).exit_status == 3);
  CHECK(!fs::exists(directory / "test-cases"));
}

TEST_CASE("Cord slices a diagram") {
  const Json generated =
      run_and_read_summary({"generate", get_sample_path("order"), "received; check(_, false); ...", "--dry-run"});
  CHECK(generated["tests"] == 1);
  CHECK(generated["scenarios"][0]["steps"][2] == "Complete 'Send rejection' (reject)");
  CHECK(run_and_read_summary({"run", get_sample_path("order"), "Approvals"})["passed"] == 3);
  CHECK_THAT(run_cordon({"why", get_sample_path("order"), "Process", "received; pack"}).output,
             Contains("'Pack goods' (pack) does not wait"));
}

TEST_CASE("public diagrams give cases that pass") {
  if (find_corpus().empty()) return;
  const TemporaryDirectory directory;
  int count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(find_corpus() / "bpmn")) {
    if (entry.path().extension() != ".bpmn") continue;
    INFO(entry.path());
    const std::string cases = directory / (std::to_string(++count) + ".json");
    const Json generated = run_and_read_summary({"generate", entry.path(), "-o", cases});
    CHECK(run_and_read_summary({"run", entry.path(), "--suite", cases})["passed"] == generated["tests"]);
    const std::map<std::string, std::size_t> uncovered_counts{{"C.3.0", 13}, {"AI_Email_Support_Agent", 1}};
    CHECK(generated["uncovered"].size() ==
          (uncovered_counts.contains(entry.path().stem()) ? uncovered_counts.at(entry.path().stem()) : 0));
  }
  CHECK(count == 25);
}

#include "harness/diagrams.hpp"

using namespace harness;

namespace {

const Json process_selector{{"processDefinitionId", "p"}};

Json merge_json(Json instruction, const Json& extra) {
  if (!extra.is_null()) instruction.update(extra);
  return instruction;
}

Json make_create_instance(const Json& variables = Json::object(), const Json& extra = {}) {
  return merge_json(
      {{"type", "CREATE_PROCESS_INSTANCE"}, {"processDefinitionSelector", process_selector}, {"variables", variables}},
      extra);
}
Json make_complete_job(const std::string& id, const Json& variables = Json::object()) {
  return {{"type", "COMPLETE_JOB"}, {"jobSelector", {{"elementId", id}}}, {"variables", variables}};
}
Json make_increase_time(const std::string& duration) { return {{"type", "INCREASE_TIME"}, {"duration", duration}}; }
Json make_publish_message(const std::string& key, const Json& extra = {}) {
  return merge_json({{"type", "PUBLISH_MESSAGE"}, {"name", "m"}, {"correlationKey", key}}, extra);
}
Json make_instance_instruction(const std::string& type, const Json& extra) {
  return merge_json({{"type", type}, {"processInstanceSelector", process_selector}}, extra);
}
Json make_state_assertion(const std::string& name) {
  return make_instance_instruction("ASSERT_PROCESS_INSTANCE", {{"state", name}});
}
Json make_variables_assertion(const Json& variables, const Json& extra = {}) {
  return merge_json(make_instance_instruction("ASSERT_VARIABLES", {{"variables", variables}}), extra);
}
Json make_elements_assertion(const std::string& name, const Arguments& ids) {
  Json selectors = Json::array();
  for (const std::string& id : ids) selectors.push_back({{"elementId", id}});
  return make_instance_instruction("ASSERT_ELEMENT_INSTANCES", {{"state", name}, {"elementSelectors", selectors}});
}
Json make_count_assertion(const std::string& id, const std::string& name, int amount) {
  return make_instance_instruction("ASSERT_ELEMENT_INSTANCE",
                                   {{"elementSelector", {{"elementId", id}}}, {"state", name}, {"amount", amount}});
}

/// Runs one case on the diagram `xml`, and returns "passed", or the verdict and the message.
std::string run_case(const std::string& xml, const std::vector<Json>& instructions,
                     const Json& behaviours = Json::object(), const Arguments& extra = {}) {
  const TemporaryDirectory directory;
  directory.write_file("p.bpmn", xml);
  directory.write_file(
      "c.json", Json{{"testCases",
                      {{{"name", "c"}, {"instructions", instructions}, {"x-penstock", {{"behaviours", behaviours}}}}}}}
                    .dump());
  Arguments arguments{"run", directory / "p.bpmn", "--suite", directory / "c.json", "--report", directory / "r.json"};
  arguments.insert(arguments.end(), extra.begin(), extra.end());
  const CommandResult run = run_cordon(arguments);
  INFO(run.output);
  const Json result = Json::parse(read_file(directory / "r.json"))["results"][0];
  CHECK(run.exit_status == (result["verdict"] == "passed" ? 0 : (result["verdict"] == "failed" ? 1 : 2)));
  return result["verdict"].get<std::string>() +
         (result.contains("message") ? ": " + result["message"].get<std::string>() : "");
}

const std::string two_jobs = make_diagram(
    make_flows("start job1 job2 end1\ncaught end2", make_boundary_event("caught", "job1", error_definition)));

}  // namespace

TEST_CASE("an edited condition makes a stored case fail with the path that it took") {
  const TemporaryDirectory directory(get_sample_path("order"));
  CHECK(run_cordon({"generate", directory.path, "--check"}).exit_status == 0);
  CHECK_THAT(run_cordon({"run", directory.path}).output,
             Contains("took 21 of 21 flows and boundary events") &&
                 Contains("5 passed, 0 failed, 0 skipped, on the embedded engine"));
  directory.replace_in_file("order.bpmn", "amount &gt; 1000", "amount &gt; 2000");
  const CommandResult run = run_cordon({"run", directory.path, "--junit-xml", directory / "junit.xml", "--teamcity"});
  CHECK(run.exit_status == 1);
  CHECK_THAT(run.output, Contains("expected 'Approve order' (approve), took 'Charge card' (charge) at 'Large order?' "
                                  "(size); read amount = 1001 (step 2, from the case)"));
  CHECK_THAT(run.output, Contains("##teamcity[testFailed"));
  CHECK_THAT(read_file(directory / "junit.xml"), Contains("failures=\"3\"") && Contains("the embedded engine"));
  directory.replace_in_file("order.bpmn", "amount &gt; 2000", "amount &gt;= 1000");
  CHECK_THAT(run_cordon({"run", directory.path}).output,
             Contains("expected 'Charge card' (charge), took 'Approve order' (approve)"));
}

TEST_CASE("generating adds cases, and preserves every byte of the file") {
  const TemporaryDirectory directory(get_sample_path("order"));
  const std::string head =
      "\xEF\xBB\xBF{ \"note\": \"]\",\r\n\t\"testCases\": [ {\"name\": \"Order rejected (2 days)\", \"price\": 1.50, "
      "\"instructions\": []}";
  const std::string tail = " ],\r\n\"last\": [1e3] }";
  directory.write_file("test-cases/order.json", head + tail);
  CHECK_THAT(run_cordon({"generate", directory.path, "--only", "rejected"}).output,
             Contains("added 2 cases") && Contains("kept 'Order rejected (2 days)' as it is"));
  const std::string text = read_file(directory / "test-cases/order.json");
  CHECK(text.starts_with(head));
  CHECK(text.ends_with(tail));
  CHECK(Json::parse(text)["testCases"].size() == 3);
  run_cordon({"generate", directory.path, "--only", "rejected"});
  CHECK(read_file(directory / "test-cases/order.json") == text);
  directory.write_file("test-cases/order.json", "{\"testCases\": [");
  CHECK(run_cordon({"generate", directory.path}).exit_status == 2);
  CHECK(read_file(directory / "test-cases/order.json") == "{\"testCases\": [");
}

TEST_CASE("cases are found in a Maven module, by process id, and below a directory") {
  const TemporaryDirectory directory;
  for (const char* subdirectory : {"app/src/main/resources/bpmn", "app/target/classes", "other"})
    fs::create_directories(directory / subdirectory);
  directory.write_file("app/pom.xml", "");
  for (const char* file : {"app/src/main/resources/bpmn/a.bpmn", "app/target/classes/a.bpmn", "other/b.bpmn"})
    directory.write_file(file, two_jobs);
  CHECK(run_cordon({"run", directory.path}).exit_status == 2);
  CHECK(run_and_read_summary({"generate", directory.path})["tests"] == 4);
  CHECK(fs::exists(directory / "app/src/test/resources/test-cases/a.json"));
  fs::rename(directory / "other/b.bpmn", directory / "other/renamed.bpmn");
  CHECK(run_and_read_summary({"run", directory.path})["passed"] == 4);
  CHECK_THAT(run_cordon({"generate", directory / "other/renamed.bpmn"}).output, Contains("b.json needs no new case"));
}

TEST_CASE("expressions have the values that FEEL and JUEL give them") {
  const std::vector<std::pair<std::string, Json>> values{{"= 0.1 + 0.2 = 0.3", true},
                                                         {"= 2 ** 3 - 10 / 4", 5.5},
                                                         {"= 1 / 0", nullptr},
                                                         {"= none > 1", nullptr},
                                                         {"= none = 1", false},
                                                         {"= 1 = \"1\"", nullptr},
                                                         {"= none and false", false},
                                                         {"= none or false", nullptr},
                                                         {"= if none then 1 else 2", 2},
                                                         {"= xs[-1] + xs[1]", 4},
                                                         {"= xs[item > 1]", {2, 3}},
                                                         {"= [{a: 1}, {a: 2}].a", {1, 2}},
                                                         {"= {a: 1, b: a + 1}.b", 2},
                                                         {"= for x in xs return x * x", {1, 4, 9}},
                                                         {"= 5 in ]1..5[", false},
                                                         {"= 2 in xs", true},
                                                         {"= every x in [] satisfies false", true},
                                                         {"= substring(\"héllo\", 2, 3)", "éll"},
                                                         {"= string join(split(\"a, b\", \",\\\\s\"), \"-\")", "a-b"},
                                                         {"= date(\"2024-02-28\") + duration(\"P2D\")", "2024-03-01"},
                                                         {"= @\"2025-01-01T02:00:00+01:00\" - now()", "PT1H"},
                                                         {"= decimal(2.5, 0) // half to even", 2},
                                                         {"= modulo(-5, 3)", 1},
                                                         {"= date(\"2025-01-31\") + duration(\"P1Y1M\")", "2026-02-28"},
                                                         {"= today().weekday", 3},
                                                         {"= lower case(\"MÜNCHEN\")", "münchen"},
                                                         {"= split(\"a,b,\", \",\")", {"a", "b", ""}},
                                                         {"plain text", "plain text"},
                                                         {"${xs[0] + '2'}", 3},
                                                         {"${!nothing}", true},
                                                         {"${nothing > 1}", false},
                                                         {"${'5' == 5}", true},
                                                         {"n is ${xs.size()}", "n is 3"}};
  for (const auto& [expression, value] : values) {
    INFO(expression);
    const std::string mapping =
        "<z:ioMapping><z:output target='v' source='" + replace_all(expression, "'", "&apos;") + "'/></z:ioMapping>";
    CHECK(run_case(
              make_diagram(make_flows("start end", make_element("endEvent", "end", make_extension_elements(mapping)))),
              {make_create_instance({{"xs", {1, 2, 3}}, {"nothing", nullptr}}),
               make_variables_assertion({{"v", value}})}) == "passed");
  }
}

TEST_CASE("variables stay in their scopes") {
  const std::string mappings =
      "<z:ioMapping><z:input source='= a + 1' target='local'/><z:output source='= result' target='b.c'/></z:ioMapping>";
  const std::string xml = make_diagram(make_flows("start job1 job2 end", make_service_task("job1", mappings)));
  const Json in_job{{"elementSelector", {{"elementId", "job1"}}}};
  CHECK(run_case(xml,
                 {make_create_instance({{"a", 1}, {"b", {{"d", 0}}}}), make_variables_assertion({{"local", 2}}, in_job),
                  make_complete_job("job1", {{"result", 7.0}}), make_variables_assertion({{"b", {{"c", 7}, {"d", 0}}}}),
                  make_instance_instruction("UPDATE_VARIABLES", {{"variables", {{"a", 5}}}}),
                  make_variables_assertion({{"a", 5}})}) == "passed");
  CHECK_THAT(run_case(xml, {make_create_instance(), make_complete_job("job1", {{"result", 7}}),
                            make_variables_assertion({{"result", 7}})}),
             Contains("expected result = 7, but p has no such variable"));
  CHECK_THAT(run_case(xml, {make_create_instance({{"a", 1}}), make_variables_assertion({{"a", 2}})}),
             Contains("expected a = 2, got 1 (step 1, from the case)"));

  const std::string multi_instance =
      make_element("multiInstanceLoopCharacteristics", "",
                   make_extension_elements("<z:loopCharacteristics inputCollection='= xs' inputElement='x' "
                                           "outputCollection='ys' outputElement='= x * y'/>") +
                       make_element("completionCondition", "", "= y = 0"),
                   "isSequential='true'");
  CHECK(run_case(make_diagram(make_flows("start job1 end", make_service_task("job1", "", multi_instance))),
                 {make_create_instance({{"xs", {1, 2, 3}}}), make_complete_job("job1", {{"y", 5}}),
                  make_complete_job("job1", {{"y", 0}}), make_count_assertion("job1", "IS_COMPLETED", 2),
                  make_variables_assertion({{"ys", {5, 0, nullptr}}}), make_state_assertion("IS_COMPLETED")}) ==
        "passed");
}

TEST_CASE("messages correlate by key and are buffered until they expire, and timers fire when due") {
  const std::string xml =
      make_diagram(make_flows("start job1 msg end1\nlate end2\nnag job2 end3",
                              make_element("receiveTask", "msg", "", "messageRef='m'") +
                                  make_boundary_event("late", "msg", make_timer_definition("P3D")) +
                                  make_boundary_event("nag", "msg", make_timer_definition("R2/P1D"), false)));
  const Json keyed = make_create_instance({{"key", 7}});
  CHECK(run_case(xml, {keyed, make_publish_message("7"), make_complete_job("job1"),
                       make_state_assertion("IS_COMPLETED")}) == "passed");
  CHECK(run_case(xml, {keyed, make_publish_message("7", {{"timeToLive", 1000}}), make_increase_time("PT1S"),
                       make_complete_job("job1"), make_publish_message("8"),
                       make_elements_assertion("IS_ACTIVE_EXACTLY", {"msg"})}) == "passed");
  CHECK_THAT(
      run_case(xml, {keyed, make_complete_job("job1"), make_publish_message("8", {{"type", "CORRELATE_MESSAGE"}})}),
      Contains("what waits for it has the key \"7\""));
  CHECK(
      run_case(xml, {keyed, make_increase_time("P9D"), make_complete_job("job1"), make_increase_time("PT23H"),
                     make_elements_assertion("IS_NOT_ACTIVATED", {"nag"}), make_increase_time("PT1H"),
                     make_increase_time("P1D"), make_count_assertion("job2", "IS_ACTIVE", 2), make_increase_time("P1D"),
                     make_count_assertion("job2", "IS_ACTIVE", 2), make_elements_assertion("IS_TERMINATED", {"msg"}),
                     make_elements_assertion("IS_COMPLETED_IN_ORDER", {"nag", "late"})}) == "passed");
  CHECK_THAT(run_case(xml, {make_create_instance(), make_complete_job("job1"), make_state_assertion("IS_COMPLETED")}),
             Contains("its correlation key '= key' is null"));
  CHECK(run_case(
            make_diagram(make_flows("start sig end", make_element("intermediateCatchEvent", "sig", signal_definition))),
            {make_create_instance(),
             {{"type", "BROADCAST_SIGNAL"}, {"signalName", "s"}},
             make_state_assertion("IS_COMPLETED")}) == "passed");
}

TEST_CASE("an inclusive join waits for just the tokens that can come") {
  const std::string xml = make_diagram(make_flows(
      "start or1 job1: = a\nor1 job2: = b\njob1 or2\njob2 xor or2: = on\nxor end2: = not(on)\nor2 job3 end1"));
  const Json both = make_create_instance({{"a", true}, {"b", true}});
  CHECK(run_case(xml, {make_create_instance({{"a", true}, {"b", false}}), make_complete_job("job1"),
                       make_elements_assertion("IS_ACTIVE_EXACTLY", {"job3"})}) == "passed");
  CHECK(run_case(xml, {both, make_complete_job("job1"), make_elements_assertion("IS_ACTIVE_EXACTLY", {"job2"}),
                       make_complete_job("job2", {{"on", true}}), make_count_assertion("job3", "IS_ACTIVE", 1)}) ==
        "passed");
  CHECK(run_case(xml, {both, make_complete_job("job1"), make_complete_job("job2", {{"on", false}}),
                       make_elements_assertion("IS_ACTIVE_EXACTLY", {"job3"})}) == "passed");
}

TEST_CASE("each assertion can fail") {
  const std::string task = make_element(
      "userTask", "ask",
      make_extension_elements("<z:userTask/><z:assignmentDefinition assignee='= who' candidateGroups='a, b'/>"),
      "name='Ask'");
  const std::string xml = make_diagram(make_flows("start job1 ask end", task));
  const auto make_task_assertion = [](const Json& extra) {
    return merge_json({{"type", "ASSERT_USER_TASK"}, {"userTaskSelector", {{"taskName", "Ask"}}}}, extra);
  };
  const auto run_assertion = [&](const Json& assertion) {
    return run_case(xml, {make_create_instance({{"who", "ann"}}), make_complete_job("job1"), assertion});
  };
  CHECK(run_assertion(make_task_assertion({{"state", "IS_CREATED"},
                                           {"assignee", "ann"},
                                           {"candidateGroups", {"b"}},
                                           {"priority", 50},
                                           {"elementId", "ask"}})) == "passed");
  for (const Json& failing_instruction :
       {make_task_assertion({{"assignee", "bob"}}), make_task_assertion({{"state", "IS_COMPLETED"}}),
        make_task_assertion({{"candidateGroups", {"c"}}}), make_state_assertion("IS_COMPLETED"),
        make_state_assertion("IS_TERMINATED"),
        make_instance_instruction("ASSERT_PROCESS_INSTANCE", {{"hasActiveIncidents", true}}),
        make_instance_instruction("ASSERT_VARIABLES", {{"variableNames", {"other"}}}),
        make_count_assertion("job1", "IS_COMPLETED", 2), make_elements_assertion("IS_ACTIVE", {"job1"}),
        make_elements_assertion("IS_COMPLETED", {"ask"}), make_elements_assertion("IS_TERMINATED", {"job1"}),
        make_elements_assertion("IS_NOT_ACTIVE", {"ask"}), make_elements_assertion("IS_NOT_ACTIVATED", {"job1"}),
        make_elements_assertion("IS_ACTIVE_EXACTLY", {}),
        make_elements_assertion("IS_COMPLETED_IN_ORDER", {"job1", "start"}), make_complete_job("ask"),
        make_complete_job("nothing")}) {
    INFO(failing_instruction);
    CHECK_THAT(run_assertion(failing_instruction), Catch::StartsWith("failed: step 3"));
  }
}

TEST_CASE("a sub-process may precede or follow its content in a completion order") {
  const std::string xml =
      make_diagram(make_flows("start1 sub end1", make_element("subProcess", "sub", make_flows("start2 job1 end2"))));
  const auto check_order = [&](const Arguments& ids) {
    return run_case(xml, {make_create_instance(), make_complete_job("job1"),
                          make_elements_assertion("IS_COMPLETED_IN_ORDER", ids)});
  };
  CHECK(check_order({"sub", "job1", "end1"}) == "passed");
  CHECK(check_order({"job1", "sub", "end1"}) == "passed");
  CHECK_THAT(check_order({"job1", "end1", "sub"}), Contains("took job1, sub, end1"));
}

TEST_CASE("an assignee that is no string, or an event that cannot wait, stops its element") {
  const Json incident = make_instance_instruction("ASSERT_PROCESS_INSTANCE", {{"hasActiveIncidents", true}});
  const std::string task = make_diagram(make_flows(
      "start ask end",
      make_element("userTask", "ask",
                   make_extension_elements(
                       "<z:userTask/><z:assignmentDefinition assignee='= who' candidateGroups='= teams'/>"))));
  const Json complete_task{{"type", "COMPLETE_USER_TASK"}, {"userTaskSelector", {{"elementId", "ask"}}}};
  CHECK(run_case(task, {make_create_instance({{"who", "ann"}, {"teams", {"a"}}}), complete_task,
                        make_state_assertion("IS_COMPLETED")}) == "passed");
  CHECK_THAT(run_case(task, {make_create_instance({{"teams", {"a"}}}), incident, complete_task}),
             Contains("its assignee '= who' is null"));
  CHECK_THAT(run_case(task, {make_create_instance({{"who", "ann"}, {"teams", "a"}}), complete_task}),
             Contains("not a list of strings"));

  const std::string race = make_diagram(make_flows(
      "start race msg end1\nrace late end2",
      make_element("eventBasedGateway", "race") + make_element("intermediateCatchEvent", "msg", message_definition) +
          make_element("intermediateCatchEvent", "late", make_timer_definition("= limit"))));
  CHECK(run_case(race, {make_create_instance({{"key", 7}, {"limit", "P1D"}}), make_publish_message("7"),
                        make_state_assertion("IS_COMPLETED")}) == "passed");
  CHECK(run_case(race, {make_create_instance({{"key", 7}}), make_publish_message("7"), incident,
                        make_elements_assertion("IS_ACTIVE_EXACTLY", {"race"})}) == "passed");
}

TEST_CASE("a generated case waits for a timer's element before it advances the clock") {
  const TemporaryDirectory directory;
  directory.write_file("p.bpmn",
                       make_diagram(make_flows("start job1 end1\nlate end2",
                                               make_boundary_event("late", "job1", make_timer_definition("P1D")))));
  REQUIRE(run_cordon({"generate", directory / "p.bpmn", "--only", "end2", "-o", directory / "c.json"}).exit_status ==
          0);
  const Json steps = Json::parse(read_file(directory / "c.json"))["testCases"][0]["instructions"];
  CHECK(nlohmann::json(steps[1]) == nlohmann::json(make_elements_assertion("IS_ACTIVE", {"job1"})));
  CHECK(steps[2] == make_increase_time("P1D"));
}

TEST_CASE("mocks and behaviours respond, and their steps are marked as mocked") {
  const auto make_mock_worker = [](const std::string& type, const std::string& id, const Json& extra = {}) {
    return merge_json({{"type", "MOCK_JOB_WORKER_" + type}, {"jobType", id + "-job"}}, extra);
  };
  CHECK(run_case(two_jobs, {make_mock_worker("COMPLETE_JOB", "job2"), make_create_instance(),
                            make_mock_worker("COMPLETE_JOB", "job1", {{"variables", {{"a", 1}}}}),
                            make_variables_assertion({{"a", 1}}), make_state_assertion("IS_COMPLETED")}) == "passed");
  CHECK(run_case(two_jobs, {make_mock_worker("THROW_BPMN_ERROR", "job1", {{"errorCode", "E"}}), make_create_instance(),
                            make_elements_assertion("IS_COMPLETED", {"end2"})}) == "passed");
  const Json incident_assertion =
      make_instance_instruction("ASSERT_PROCESS_INSTANCE", {{"state", "IS_ACTIVE"}, {"hasActiveIncidents", true}});
  CHECK(run_case(two_jobs, {make_mock_worker("THROW_BPMN_ERROR", "job1", {{"errorCode", "other"}}),
                            make_create_instance(), incident_assertion}) == "passed");
  CHECK(run_case(two_jobs, {make_create_instance(), make_elements_assertion("IS_COMPLETED", {"end2"})},
                 {{"job1", {{"then", "error"}, {"errorCode", "E"}}}}) == "passed");
  CHECK(run_case(two_jobs, {make_create_instance(), make_elements_assertion("IS_COMPLETED", {"end2"})},
                 {{"caught", {{"then", "fire"}}}}) == "passed");
  CHECK(run_case(two_jobs,
                 {make_mock_worker("COMPLETE_JOB", "job2"), make_create_instance(),
                  make_elements_assertion("IS_ACTIVE", {"job2"})},
                 {{"job1", {{"then", "complete"}, {"fail", 2}}}, {"job2", {{"then", "hold"}}}}) == "passed");
  CHECK(run_case(two_jobs, {make_create_instance(), incident_assertion}, {{"job1", {{"fail", 3}}}}) == "passed");
  CHECK_THAT(run_case(make_diagram(make_flows("start job1 job1")),
                      {make_mock_worker("COMPLETE_JOB", "job1"), make_create_instance()}),
             Contains("keep it going"));

  const std::string calling = make_diagram(make_flows(
      "start rule call end",
      make_element("businessRuleTask", "rule",
                   make_extension_elements("<z:calledDecision decisionId='d' resultVariable='r'/>")) +
          make_element("callActivity", "call", make_extension_elements("<z:calledElement processId='child'/>"))));
  const Json decision{{"type", "MOCK_DMN_DECISION"}, {"decisionDefinitionId", "d"}, {"decisionOutput", 3}};
  CHECK(
      run_case(calling, {decision,
                         {{"type", "MOCK_CHILD_PROCESS"}, {"processDefinitionId", "child"}, {"variables", {{"c", 4}}}},
                         make_create_instance(),
                         make_variables_assertion({{"r", 3}, {"c", 4}})}) == "passed");
  CHECK_THAT(run_case(calling, {make_create_instance()}),
             Contains("inconclusive") && Contains("add MOCK_DMN_DECISION"));
  CHECK_THAT(run_case(calling, {decision, make_create_instance()}),
             Contains("inconclusive") && Contains("add MOCK_CHILD_PROCESS"));

  const TemporaryDirectory directory;
  directory.write_file("p.bpmn", calling);
  CHECK_THAT(run_cordon({"run", directory / "p.bpmn"}).output, Contains("complete (mocked)"));
}

TEST_CASE("a case may start and end anywhere, and use example data") {
  const Json start_and_end{
      {"startInstructions", {{{"elementId", "job2"}}}},
      {"runtimeInstructions", {{{"type", "TERMINATE_PROCESS_INSTANCE"}, {"afterElementId", "job2"}}}}};
  CHECK(run_case(two_jobs, {make_create_instance(Json::object(), start_and_end), make_complete_job("job2"),
                            make_state_assertion("IS_TERMINATED"),
                            make_elements_assertion("IS_NOT_ACTIVATED", {"job1", "end1"})}) == "passed");
  const std::string example =
      "<z:properties><z:property name='camundaModeler:exampleOutputJson' value='{\"a\": 1}'/></z:properties>";
  CHECK(run_case(make_diagram(make_flows("start job1 end", make_service_task("job1", example))),
                 {make_create_instance(), merge_json(make_complete_job("job1", {{"a", 2}}), {{"useExampleData", true}}),
                  make_variables_assertion({{"a", 1}})}) == "passed");
}

TEST_CASE("a case that violates the schema, or has an unsupported instruction, is not run") {
  CHECK(run_case(two_jobs, {make_create_instance(), {{"type", "SET_TIME"}}, {{"type", "COMPLETE_JOB"}}}) ==
        "skipped: not run: instruction 2 is SET_TIME, which Cordon does not run; instruction 3 (COMPLETE_JOB) lacks "
        "'jobSelector'");
  CHECK_THAT(run_case(two_jobs, {merge_json(make_complete_job("job1"), {{"jobSelector", Json::object()}})}),
             Contains("lacks one of jobType, elementId, processDefinitionId"));
  CHECK_THAT(run_case(two_jobs, {merge_json(make_create_instance(), {{"variabels", 1}})}),
             Contains("may not have 'variabels' (did you mean 'variables'?)"));
  CHECK_THAT(run_case(two_jobs, {make_state_assertion("DONE")}), Contains("must be one of IS_ACTIVE"));
  CHECK_THAT(run_case(two_jobs, {make_create_instance()}, {{"job1", {{"then", "skip"}}}}),
             Contains("'then' of 'job1'"));
}

TEST_CASE("an interactive session is saved as a case that passes") {
  const TemporaryDirectory directory(get_sample_path("order"));
  const CommandResult session = run_shell(
      "printf '%s\\n' 1 'check {\"inStock\": true, \"amount\": 5}' pack undo declined 'save By hand' | " BUILD_DIRECTORY
      "/cordon step " +
      directory.path);
  CHECK_THAT(session.output, Contains("size read amount = 5") &&
                                 Contains("the process has ended at 'Order cancelled'") &&
                                 Contains("'By hand': added 1 case"));
  CHECK(run_and_read_summary({"run", directory.path, "--filter", "By hand"})["passed"] == 1);
}

TEST_CASE("an engine's adapter that exits, hangs or sends a malformed response fails the case") {
  const auto run_with_adapter = [](const std::string& command) {
    return run_case(two_jobs, {make_create_instance()}, Json::object(), {"--adapter", command, "--timeout", "0.5"});
  };
  CHECK_THAT(run_with_adapter("exit 3"), Contains("failed") && Contains("exited with status 3"));
  CHECK_THAT(run_with_adapter("read line; echo {}; sleep 100"), Contains("failed") && Contains("hangs"));
  CHECK_THAT(run_with_adapter("while read line; do echo {}; done"),
             Contains("failed") && Contains("not that of an engine"));
}

TEST_CASE("bpmn-engine takes the same paths") {
  const TemporaryDirectory directory;
  const auto collect_paths = [&](const fs::path& file, Arguments arguments) {
    arguments.insert(arguments.begin(),
                     {"run", file, "--suite", directory / "cases.json", "--report", directory / "report.json"});
    CHECK(run_cordon(arguments).exit_status != 1);
    std::map<std::string, std::multiset<std::string>> element_ids;
    const Json report = Json::parse(read_file(directory / "report.json"));
    for (const Json& result : report["results"]) {
      for (const Json& step : result["verdict"] == "passed" ? result["steps"] : Json::array())
        element_ids[result["name"]].insert(step["places"].begin(), step["places"].end());
    }
    return element_ids;
  };
  std::vector<fs::path> files{get_sample_path("order/order.bpmn")};
  if (!find_corpus().empty()) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(find_corpus() / "bpmn")) {
      if (entry.path().extension() == ".bpmn") files.push_back(entry.path());
    }
  }
  std::size_t compared_count = 0;
  for (const fs::path& file : files) {
    INFO(file);
    fs::remove(directory / "cases.json");
    run_cordon({"generate", file, "-o", directory / "cases.json"});
    const auto embedded_paths = collect_paths(file, {});
    for (const auto& [name, element_ids] :
         collect_paths(file, {"--adapter", "node " + get_sample_path("bpmn-engine/adapter.mjs"), "--timeout", "60"})) {
      CHECK(element_ids == embedded_paths.at(name));
      ++compared_count;
    }
  }
  CHECK(compared_count >= (find_corpus().empty() ? 5 : 40));
}

#include "fuzz/readers.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "app/adapter_builder.hpp"
#include "app/diagram_backend/diagram_exploration.hpp"
#include "bpmn/analysis/finding_formats.hpp"
#include "bpmn/diagram/svg_renderer.hpp"
#include "bpmn/test_cases/case_runner.hpp"
#include "bpmn/test_cases/test_case_generator.hpp"
#include "formats/suite/suite_formats.hpp"
#include "formats/suite/suite_json_reader.hpp"
#include "run/adapters/adapter_process.hpp"
#include "run/adapters/protocol_codec.hpp"

namespace fuzz {
namespace {

using namespace cordon;

Warnings ignored_warnings([](const Diagnostic& /*unused*/) {});

/// A temporary file in a directory of its own.
class InputFile {
 public:
  InputFile(const std::string& name, const std::string& text)
      : path(fs::temp_directory_path() / ("cordon-fuzz-" + std::to_string(getpid())) / name) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    std::error_code ignored;
    fs::remove_all(path.parent_path(), ignored);
  }

  app::ProjectOptions make_project_options() const {
    return {.path = path, .settings = {"StateBound=40", "StepBound=400", "DefaultParameterExpansionLimit=100"}};
  }

  fs::path path;
};

void read_cord(const std::string& text) {
  const InputFile input("fuzz.cord", text);
  Warnings warnings = ignored_warnings;
  app::Project project(input.make_project_options(), warnings);
  for (const dsl::MachineDefinition& machine : project.script->get_machines())
    app::MachineContext(project, machine, {}, warnings).explore_machine(true);
}

void read_expression(const std::string& text) {
  read_cord(
      "config C { action void T.A(int x, string s, bool b) where x in {-1..2}, s in {\"\", \"ab\"} ; }\n"
      "machine M() : C { construct parameter expansion for let int x, string s, bool b where {. " +
      text + " .} in A(x, s, b) }");
}

/// Returns a machine whose actions take values of every type.
app::MachineContext& get_typed_context() {
  static app::Project project({SOURCE_DIRECTORY "/tests/models/values"}, ignored_warnings);
  static app::MachineContext context(project, project.resolve_machine("Program"), {}, ignored_warnings);
  return context;
}

void read_suite(const std::string& text) {
  std::ostringstream out;
  formats::write_suite_json(
      formats::SuiteFile(InputFile("suite.json", text).path).read_suite(get_typed_context().make_suite_schema()), out);
}

void read_protocol(const std::string& text) {
  static const conformance::AdapterInterface adapter_interface =
      app::build_adapter_interface(get_typed_context(), nullptr);
  run::ProtocolCodec codec(adapter_interface);
  for (const Label& step : codec.decode_step(run::parse_message(text))) {
    codec.encode_request(*step.action, step.slots);
    step.format_step();
  }
}

void read_condition(const std::string& text) {
  const bpmn::ParsedExpression expression = bpmn::parse_expression(text, bpmn::ExpressionLanguage::XPath);
  if (expression.tree.is(bpmn::Expression::Kind::Unsupported)) throw bpmn::UnsupportedError(expression.tree.name);
  bpmn::InputDomains domains;
  bpmn::infer_input_domains(expression.tree, {}, bpmn::boolean_candidates, domains);
  const bpmn::InputRows table(domains);
  for (const bpmn::VariableValue::array_t& row :
       std::span(table.rows).first(std::min<std::size_t>(table.rows.size(), 8))) {
    const bpmn::VariableValue variables = table.to_variables(row);
    bpmn::normalize_value(bpmn::evaluate_expression(expression.tree, {[&](const std::string& name) {
                                                      return variables.contains(name) ? &variables[name] : nullptr;
                                                    }}));
  }
}

void read_diagram(const std::string& text) {
  const InputFile input("fuzz.bpmn", text);
  Warnings warnings = ignored_warnings;
  app::Project project(input.make_project_options(), warnings);
  const app::DiagramExploration explored_diagram(project, "", {}, warnings);
  bpmn::render_svg(explored_diagram.model.diagram);
  for (const bpmn::Finding& finding :
       bpmn::collect_findings(explored_diagram.reachability, explored_diagram.stop_message.empty()))
    bpmn::format_finding(finding, explored_diagram.model);
  if (explored_diagram.stop_message.empty()) bpmn::generate_test_cases(explored_diagram.reachability);
}

void read_cases(const std::string& text) {
  static const bpmn::Diagram diagram(SOURCE_DIRECTORY "/samples/order/order.bpmn", ignored_warnings);
  bpmn::CaseRunner runner(diagram, nullptr);
  const Json test_case = parse_json(text, "the case");
  runner.describe_case(test_case, "");
  if (runner.run_case(test_case, "").verdict == conformance::TestResult::Verdict::Skipped)
    throw Error("the case violates the schema");
}

std::function<bool(const std::string&)> catch_input_errors(void (*read)(const std::string&)) {
  return [read](const std::string& text) {
    try {
      read(text);
      return true;
    } catch (const Error&) {
      return false;
    } catch (const conformance::ConformanceFailure&) {
      return false;
    } catch (const bpmn::UnsupportedError&) {
      return false;
    } catch (const bpmn::IncidentError&) {
      return false;
    }
  };
}

}  // namespace

const std::map<std::string, std::function<bool(const std::string&)>>& get_readers() {
  static const std::map<std::string, std::function<bool(const std::string&)>> readers{
      {"cord", catch_input_errors(read_cord)},           {"expression", catch_input_errors(read_expression)},
      {"suite", catch_input_errors(read_suite)},         {"protocol", catch_input_errors(read_protocol)},
      {"condition", catch_input_errors(read_condition)}, {"diagram", catch_input_errors(read_diagram)},
      {"cases", catch_input_errors(read_cases)}};
  return readers;
}

}  // namespace fuzz

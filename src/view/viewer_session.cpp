#include "view/viewer_session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>
// Boost.Process 1.81 relies on the headers above.
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>

#include "app/cord_writer.hpp"
#include "bpmn/analysis/diagram_model.hpp"
#include "bpmn/diagram/svg_renderer.hpp"
#include "support/content_hash.hpp"
#include "support/text.hpp"

namespace cordon::view {
namespace {

namespace bp = boost::process;

constexpr std::size_t initial_state_count = 30;
constexpr const char* scenario_file = "scenarios.cord";

}  // namespace

struct ViewerSession::TestRunProcess {
  explicit TestRunProcess(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--quiet", "--report", report_file.get_path()});
    child = bp::child(bp::exe = fs::read_symlink("/proc/self/exe").string(), bp::args = arguments,
                      (bp::std_in < bp::null), (bp::std_out > bp::null), (bp::std_err > stderr_file.get_path()));
  }

  TemporaryFile report_file{fs::temp_directory_path(), ".json"};
  TemporaryFile stderr_file{fs::temp_directory_path()};
  bp::child child;
};

ViewerSession::ViewerSession(app::ProjectOptions options, std::vector<std::string> run_options)
    : options_(std::move(options)), run_options_(std::move(run_options)) {}

ViewerSession::~ViewerSession() = default;

/// Returns a hash that changes when a source file in the project's directory, a script or the module is saved.
std::string ViewerSession::compute_files_stamp() const {
  std::vector<fs::path> files = options_.scripts;
  files.push_back(options_.module_path);
  std::error_code ignored;
  const fs::path directory =
      fs::is_directory(options_.path) ? options_.path : fs::absolute(options_.path).parent_path();
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    const std::string extension = to_lowercase(entry.path().extension().string());
    if (extension.starts_with(".c") || extension.starts_with(".h") || extension == ".machine" || extension == ".bpmn")
      files.push_back(entry);
  }
  if (fs::is_directory(directory, ignored)) files.append_range(app::list_nested_scripts(directory));
  std::ranges::sort(files);
  return compute_hash(join_strings(files, "\n", [&](const fs::path& file) {
    return fmt::format("{} {}", file.string(), fs::last_write_time(file, ignored).time_since_epoch().count());
  }));
}

Json ViewerSession::open_machine(std::string machine) {
  graph_.reset();
  context_.reset();
  if (const std::string current_stamp = compute_files_stamp(); !project_ || loaded_stamp_ != current_stamp) {
    loaded_stamp_ = current_stamp;
    project_.emplace(options_, warnings_);
  }
  if (project_->diagram && (machine.empty() || machine == get_diagram_name()))
    return {{"machine", get_diagram_name()},
            {"pictures", {{get_diagram_name(), bpmn::render_svg(project_->diagram->diagram)}}}};
  const std::deque<dsl::MachineDefinition>& machines = project_->script->get_machines();
  try {
    project_->resolve_machine(machine);
  } catch (const Error&) {
    if (!machine.empty() || machines.empty()) throw;
    machine = machines.front().name;
  }
  context_.emplace(*project_, project_->resolve_machine(machine), explore::SearchOptions(), warnings_);
  graph_.emplace(context_->make_lazy_machine()).expand_breadth_first(initial_state_count);
  return graph_->get_snapshot(context_->definition.name);
}

std::string ViewerSession::get_diagram_name() const { return project_->diagram->diagram.file.filename(); }

ViewerGraph& ViewerSession::require_graph(const Json& request) {
  if (!graph_ || request.at("machine") != context_->definition.name)
    throw Error("this machine is no longer open", "choose it again, or reload the page");
  return *graph_;
}

/// Returns the request's steps in Cord, completed to a path that ends in an accepting state.
std::string ViewerSession::read_scenario(const Json& request) {
  std::vector<std::string> steps = require_graph(request).plan_steps(request.at("steps"));
  steps.append_range(graph_->plan_to_acceptance());
  if (steps.empty()) throw Error("the scenario has no steps");
  return join_strings(steps, "; ");
}

Json ViewerSession::plan_steps(const Json& request) {
  const std::vector<std::string> steps = require_graph(request).plan_steps(request.at("steps"));
  const std::size_t added_count = steps.size() - request["steps"].size();
  Json response = graph_->take_delta();
  response["steps"] = steps;
  response["note"] = added_count == 0 ? "" : fmt::format("{} added, to get there", format_count(added_count, "step"));
  return response;
}

Json ViewerSession::start_run(const Json& request) {
  std::vector<std::string> arguments{"run", options_.path};
  if (!is_showing_diagram()) {
    require_graph(request);
    arguments.push_back(request.contains("steps") ? app::format_sliced_behaviour(*context_, read_scenario(request))
                                                  : context_->definition.name);
  }
  arguments.insert(arguments.end(), run_options_.begin(), run_options_.end());
  if (request.value("dry", false)) arguments.emplace_back("--dry-run");
  if (request.contains("test")) arguments.push_back("--filter=" + request["test"].get<std::string>());
  run_ = std::make_unique<TestRunProcess>(std::move(arguments));
  return Json::object();
}

Json ViewerSession::collect_results(const Json& request) {
  const std::unique_ptr<TestRunProcess> run = std::move(run_);
  if (!run) throw Error("nothing has been run");
  if (!fs::exists(run->report_file.get_path()))
    throw Error(ExitCode::BadInput, {make_note("no tests were run\n" + read_file(run->stderr_file.get_path()))});
  Json tests = extract_tests(parse_json(read_file(run->report_file.get_path()), "the report"));
  if (is_showing_diagram()) return tests;
  require_graph(request).expand_test_paths(tests);
  tests.update(graph_->take_delta());
  return tests;
}

Json ViewerSession::dispatch_request(const std::string& endpoint, const Json& request) {
  const bool is_running = run_ && run_->child.running();
  if (endpoint == "poll") return {{"stamp", compute_files_stamp()}, {"running", is_running}};
  if (endpoint == "open") return open_machine(request.at("machine"));
  if (endpoint == "run") return start_run(request);
  if (endpoint == "results") return collect_results(request);
  if (endpoint == "stop") return {{"stopped", is_running && kill(run_->child.id(), SIGINT) == 0}};
  if (endpoint == "save") {
    const std::string scenario = read_scenario(request);
    return {{"note", app::save_scenario(*context_, scenario, project_->directory / scenario_file)}};
  }
  if (endpoint == "expand") {
    require_graph(request).expand_state(request.at("id"));
    return graph_->take_delta();
  }
  if (endpoint == "plan") return plan_steps(request);
  throw Error("there is no such request");
}

Json ViewerSession::handle_request(const std::string& endpoint, const std::string& request) {
  Json response;
  try {
    response = dispatch_request(endpoint, parse_json(request, "the request"));
  } catch (const std::exception& error) {
    response = {{"error", render_error(error)}};
  }
  if (endpoint != "open" || !project_) return response;
  response["machines"] = Json::array();
  if (project_->diagram) response["machines"].push_back(get_diagram_name());
  for (const dsl::MachineDefinition& machine : project_->script->get_machines()) {
    if (!machine.has_parameters()) response["machines"].push_back(machine.name);
  }
  return response;
}

}  // namespace cordon::view

#pragma once

#include "app/machine_context.hpp"
#include "view/viewer_graph.hpp"

namespace cordon::view {

/// Handles the requests of the live page, which page/live.js sends. One machine or diagram is open at a time.
class ViewerSession {
 public:
  /// Tests run in a child process, `cordon run`, which is given `run_options`.
  ViewerSession(app::ProjectOptions options, std::vector<std::string> run_options);
  ~ViewerSession();

  /// Returns the response. Any exception is rendered into its "error" member.
  Json handle_request(const std::string& endpoint, const std::string& request);

 private:
  struct TestRunProcess;

  Json dispatch_request(const std::string& endpoint, const Json& request);
  std::string compute_files_stamp() const;
  Json open_machine(std::string machine);
  /// Returns the name under which the page lists a diagram's picture among the machines.
  std::string get_diagram_name() const;
  bool is_showing_diagram() const { return project_ && project_->diagram && !graph_; }
  ViewerGraph& require_graph(const Json& request);
  std::string read_scenario(const Json& request);
  Json plan_steps(const Json& request);
  Json start_run(const Json& request);
  Json collect_results(const Json& request);

  app::ProjectOptions options_;
  std::vector<std::string> run_options_;
  Warnings warnings_{[](const Diagnostic& /*unused*/) {}};
  std::string loaded_stamp_;  ///< This is the result of compute_files_stamp() when `project_` was loaded.
  std::optional<app::Project> project_;
  std::optional<app::MachineContext> context_;
  std::optional<ViewerGraph> graph_;
  std::unique_ptr<TestRunProcess> run_;
};

}  // namespace cordon::view

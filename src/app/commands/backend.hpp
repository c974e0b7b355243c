#pragma once

#include "app/commands/command_context.hpp"
#include "conformance/report.hpp"

namespace cordon::app {

/// What the HTML report of a run shows: the results, over either the graph of a machine or diagrams.
struct ReportPage {
  std::span<const conformance::Report> reports;
  MachineContext* machine = nullptr;
  bool should_expand_graph = false;  ///< The graph is expanded around the start and along the tests.
  Json diagram_pictures = {};        ///< This maps the file name of each diagram to its SVG.
};

/// Returns the HTML of a page. The viewer implements this, and is a layer above this one.
using ReportPageRenderer = std::function_ref<std::string(const ReportPage&)>;

/// The commands that treat a BPMN diagram differently from a C++ model.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual ExitCode execute_check(const CheckOptions& options) = 0;
  virtual ExitCode execute_generate(const GenerateOptions& options) = 0;
  virtual ExitCode execute_run(const RunOptions& options, ReportPageRenderer render_page) = 0;
  virtual ExitCode execute_step(const StepOptions& options) = 0;
};

}  // namespace cordon::app

#pragma once

#include "app/machine_context.hpp"
#include "bpmn/analysis/diagram_reachability.hpp"

namespace cordon::app {

/// The explored graph of a diagram, or of a slice. A scenario that names no model is composed with the whole process.
class DiagramExploration {
 public:
  DiagramExploration(Project& project, const std::string& machine, const explore::SearchOptions& options,
                     Warnings& warnings);

  const bpmn::DiagramModel& model;
  MachineContext context;
  const explore::Exploration exploration;
  const bpmn::DiagramReachability reachability;
  const std::string stop_message;  ///< It says why the graph is incomplete, and what to do.
  const bool is_sliced;
};

}  // namespace cordon::app

#pragma once

#include <iosfwd>

#include "graph/graph.hpp"

namespace cordon::formats {

struct DotOptions {
  std::string title;
  bool is_horizontal = false;
  std::uint64_t max_states = UINT64_MAX;  ///< The states that are nearest to the start are drawn.
};

void write_graph_json(const Graph& graph, const std::string& machine_name, std::ostream& out);
void write_aldebaran(const Graph& graph, std::ostream& out);
void write_dot(const Graph& graph, const DotOptions& options, std::ostream& out);

/// Throws an Error if Graphviz, which write_picture needs, is not installed.
void require_graphviz();
/// Renders `graph` with Graphviz. `format` is "svg", "png" or "pdf".
void write_picture(const Graph& graph, const DotOptions& options, const std::string& format, std::ostream& out);

}  // namespace cordon::formats

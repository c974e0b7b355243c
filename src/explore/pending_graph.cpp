#include "explore/pending_graph.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace cordon::explore {
namespace {

/// Returns whether a step with `label` turns the obligation `key` into the obligation `next_key` of the same group.
bool continues_obligation(const Label& label, std::string_view key, std::string_view next_key) {
  for (const std::string_view transfer : label.discharged_obligations) {
    const std::size_t separator_index = transfer.find(obligation_transfer_separator);
    if (transfer.substr(0, separator_index) == key)
      return transfer.substr(separator_index + 1) == next_key.substr(next_key.find(obligation_member_separator) + 1);
  }
  return key == next_key;
}

}  // namespace

PendingGraph::PendingGraph(const Graph& graph, std::vector<Vertex> pending_vertices)
    : vertices(std::move(pending_vertices)), graph_(graph), is_from_start_(vertices.front().obligation->is_from_start) {
  add_arcs();
  if (!is_from_start_) return;
  std::vector<Vertex> reachable_vertices;
  search_breadth_first(find_initial_vertices(), [&](VertexId vertex) {
    reachable_vertices.push_back(vertices[vertex]);
    return false;
  });
  vertices = std::move(reachable_vertices);
  std::ranges::sort(vertices, {}, &Vertex::state);
  add_arcs();
}

std::span<const PendingGraph::Vertex> PendingGraph::get_vertices_at(StateId state) const {
  return std::ranges::equal_range(vertices, state, {}, &Vertex::state);
}

std::span<const PendingGraph::Arc> PendingGraph::get_out_arcs(VertexId vertex) const {
  return std::ranges::equal_range(arcs_, vertex, {}, &Arc::source);
}

void PendingGraph::add_arcs() {
  arcs_.clear();
  for (VertexId source = 0; source < vertices.size(); ++source) {
    for (const Edge& edge : graph_.get_out_edges(vertices[source].state)) {
      for (const Vertex& target : get_vertices_at(edge.target)) {
        if (continues_obligation(graph_.get_label(edge), vertices[source].obligation->key, target.obligation->key))
          arcs_.push_back({source, static_cast<VertexId>(&target - vertices.data()), graph_.get_edge_id(edge)});
      }
    }
  }
}

std::vector<PendingGraph::VertexId> PendingGraph::find_initial_vertices() const {
  std::vector<VertexId> result;
  for (const StateId state : graph_.initial_states) {
    for (const Vertex& vertex : get_vertices_at(state)) result.push_back(&vertex - vertices.data());
  }
  return result;
}

std::vector<PendingGraph::VertexId> PendingGraph::find_terminal_vertices() const {
  std::vector<VertexId> result;
  for (VertexId vertex = 0; vertex < vertices.size(); ++vertex) {
    if (graph_.is_terminal(vertices[vertex].state)) result.push_back(vertex);
  }
  return result;
}

std::vector<PendingGraph::VertexId> PendingGraph::find_cyclic_vertices() const {
  if (arcs_.empty()) return {};
  std::vector<std::pair<VertexId, VertexId>> endpoints;
  endpoints.reserve(arcs_.size());
  for (const Arc& arc : arcs_) endpoints.emplace_back(arc.source, arc.target);
  const boost::compressed_sparse_row_graph<> subgraph(boost::edges_are_sorted, endpoints.begin(), endpoints.end(),
                                                      vertices.size());
  std::vector<std::size_t> components(vertices.size());
  boost::strong_components(
      subgraph, boost::make_iterator_property_map(components.begin(), boost::get(boost::vertex_index, subgraph)));
  std::vector<VertexId> result;
  for (const auto& [source, target] : endpoints) {
    if (components[source] == components[target] && (result.empty() || result.back() != source))
      result.push_back(source);
  }
  return result;
}

std::pair<PendingGraph::VertexId, std::vector<EdgeId>> PendingGraph::find_stem(
    const std::vector<VertexId>& targets, const ShortestPathTree& shortest_paths) const {
  if (is_from_start_) {
    std::optional<Path> path = search_breadth_first(
        find_initial_vertices(), [&](VertexId vertex) { return std::ranges::binary_search(targets, vertex); });
    CORDON_ASSERT(path.has_value());
    return {path->vertices.back(), std::move(path->edges)};
  }
  const VertexId target = *std::ranges::min_element(
      targets, {}, [&](VertexId vertex) { return shortest_paths.distance[vertices[vertex].state]; });
  const std::vector<EdgeId> reversed_path = shortest_paths.get_path_edges(vertices[target].state);
  return {target, {reversed_path.rbegin(), reversed_path.rend()}};
}

PendingGraph::Path PendingGraph::find_shortest_cycle(VertexId vertex) const {
  std::optional<Path> path = search_breadth_first(
      {vertex}, [&](VertexId source) { return std::ranges::contains(get_out_arcs(source), vertex, &Arc::target); });
  CORDON_ASSERT(path.has_value());
  path->edges.push_back(std::ranges::find(get_out_arcs(path->vertices.back()), vertex, &Arc::target)->edge);
  path->vertices.push_back(vertex);
  return *std::move(path);
}

std::optional<PendingGraph::Path> PendingGraph::search_breadth_first(std::vector<VertexId> roots,
                                                                     std::function_ref<bool(VertexId)> is_goal) const {
  std::unordered_map<VertexId, const Arc*> parent_arcs;
  std::vector<VertexId> queue = std::move(roots);
  for (const VertexId root : queue) parent_arcs[root] = nullptr;
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    if (is_goal(queue[queue_index])) {
      Path path{{queue[queue_index]}};
      for (const Arc* arc = parent_arcs.at(queue[queue_index]); arc != nullptr; arc = parent_arcs.at(arc->source)) {
        path.vertices.push_back(arc->source);
        path.edges.push_back(arc->edge);
      }
      std::ranges::reverse(path.vertices);
      std::ranges::reverse(path.edges);
      return path;
    }
    for (const Arc& arc : get_out_arcs(queue[queue_index])) {
      if (parent_arcs.try_emplace(arc.target, &arc).second) queue.push_back(arc.target);
    }
  }
  return {};
}

}  // namespace cordon::explore

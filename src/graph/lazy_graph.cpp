#include "graph/lazy_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/assert.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::inline graph {
namespace {

/// A node takes about this many bytes in the hash table and the list of nodes.
constexpr std::size_t lazy_node_overhead = 64;
constexpr int max_sample_attempts = 8;

// The sizes determine when a graph is full, and so which walks a seed gives on a large machine.
static_assert(sizeof(void*) != 8 || (sizeof(LazyGraph::Node) == 80 && sizeof(LazyGraph::Edge) == 24));

/// It precedes the data of each packed state.
struct PackedStateHeader {
  std::uint32_t position;
  std::uint32_t data_size;
};

/// Removes the first state from `packed_states`, and returns it.
StateView consume_packed_state(Bytes& packed_states) {
  PackedStateHeader header{};
  CORDON_DEBUG_ASSERT(packed_states.size() >= sizeof header);
  std::memcpy(&header, packed_states.data(), sizeof header);
  const StateView state{header.position, packed_states.substr(sizeof header, header.data_size)};
  packed_states.remove_prefix(sizeof header + header.data_size);
  return state;
}

std::int8_t compute_size_change(const Successor& step, StateView source) {
  if (step.size == Successor::unchanged_data || step.size == source.data.size()) return 0;
  return step.size > source.data.size() ? 1 : -1;
}

/// Combines the properties of one of the states of `node` with those of its earlier states.
void merge_state_properties(LazyGraph::Node& node, const StateProperties& properties) {
  node.is_accepting = node.is_accepting && properties.is_accepting;

  if (properties.error != nullptr) node.error = properties.error;
}

}  // namespace

LazyGraph::LazyGraph(std::shared_ptr<Machine> source_machine, std::size_t memory_limit, EagerExpansion)
    : machine(std::move(source_machine)),
      generator_(machine->make_successor_generator()),
      memory_limit_(memory_limit) {}

LazyGraph::LazyGraph(std::shared_ptr<Machine> source_machine, std::size_t memory_limit)
    : LazyGraph(std::move(source_machine), memory_limit, EagerExpansion()) {
  is_eager_ = false;
  add_initial_nodes();
}

void LazyGraph::add_initial_nodes() {
  // The initial nodes must be cached, whatever their size.
  const std::size_t memory_limit = std::exchange(memory_limit_, SIZE_MAX);
  for (const State& state : machine->get_initial_states()) {
    std::string packed_state;
    append_packed_state(state.to_view(), packed_state);
    initial_nodes.push_back(&intern_node(packed_state));
  }
  memory_limit_ = memory_limit;
}

void LazyGraph::append_packed_state(StateView state, std::string& packed_states) {
  const PackedStateHeader header{state.position, static_cast<std::uint32_t>(state.data.size())};
  packed_states.append(reinterpret_cast<const char*>(&header), sizeof header).append(state.data);
}

std::vector<StateView> LazyGraph::unpack_states(Bytes packed_states) {
  std::vector<StateView> states;
  while (!packed_states.empty()) states.push_back(consume_packed_state(packed_states));
  return states;
}

Bytes LazyGraph::store_bytes(const Node& node, Bytes bytes) {
  Arena& arena = get_arena(node);
  arena.size += bytes.size();
  auto* const copy = static_cast<char*>(arena.memory.allocate(bytes.size(), 1));
  return {copy, bytes.copy(copy, bytes.size())};
}

LazyGraph::Node& LazyGraph::intern_node(Bytes packed_states) {
  const auto found = nodes_by_states_.find(packed_states);
  return found != nodes_by_states_.end() ? *found->second : create_node(packed_states);
}

LazyGraph::Node& LazyGraph::create_node(Bytes packed_states) {
  const bool is_cached = !is_full();
  Arena& arena = is_cached ? cached_arena_ : transient_arena_;
  arena.size += sizeof(Node) + lazy_node_overhead;
  Node& node = *new (arena.memory.allocate(sizeof(Node), alignof(Node))) Node;
  if (is_cached) node.id = to_id<StateId>(nodes_.size());
  node.packed_states = store_bytes(node, packed_states);
  if (is_eager_) {
    create_edges(node);
  } else {
    node.is_accepting = true;
    merge_state_properties(node, generator_->evaluate_state(consume_packed_state(packed_states)));
  }
  if (is_cached) {
    nodes_.push_back(&node);
    nodes_by_states_.emplace(node.packed_states, &node);
  }
  return node;
}

void LazyGraph::allocate_edges(Node& node, std::size_t count) {
  void* const memory = count <= node.edges.size()
                           ? node.edges.data()
                           : get_arena(node).memory.allocate(count * sizeof(Edge), alignof(Edge));
  node.edges = {static_cast<Edge*>(memory), count};
}

void LazyGraph::create_edges(Node& node) {
  compute_successors(node);
  allocate_edges(node, successors_.steps.size());
  const StateView source = sources_.front().state;
  Edge* edge = node.edges.data();
  for (const Successor& step : successors_.steps) {
    const bool is_loop = step.size == Successor::unchanged_data && step.position == source.position;
    // A loop of a sampled node must lead to a new node, or the walk would repeat the same sample for ever.
    *edge++ = {.target = is_loop && !node.sampled_call ? &node : nullptr,
               .label = step.label,
               .size_change = compute_size_change(step, source),
               .is_loop = is_loop};
  }
  refine_node(node);
  node.is_expanded = true;
  get_arena(node).size += node.edges.size_bytes();
  if (!node.is_cached()) return;
  ++expanded_node_count_;
  edge_count_ += node.edges.size();
  unlinked_edge_count_ += std::ranges::count(node.edges, nullptr, &Edge::target);
}

/// Fills `successors_` and `sources_`, and sets the properties of `node`. The targets' data is not stored with the
/// edges, so this runs again when an edge of an earlier node is followed.
void LazyGraph::compute_successors(Node& node) {
  if (current_node_ == &node) return;
  current_node_ = nullptr;
  successors_.clear();
  sources_.clear();
  for (Bytes remaining = node.packed_states; !remaining.empty();) {
    const StateView state = consume_packed_state(remaining);
    const bool is_only_state = sources_.empty() && remaining.empty();
    try {
      std::optional<StateProperties> properties;
      if (sampler && !node.is_cached() && !node.is_expanded && is_only_state)
        properties = expand_sampled_call(node, state);
      if (!properties) properties = generator_->expand_state(state, successors_);
      if (sources_.empty()) node.is_accepting = true;
      merge_state_properties(node, *properties);
    } catch (const ModelFailure& failure) {
      throw make_model_error(failure, state);
    }
    sources_.emplace_back(state, successors_.steps.size());
  }
  current_node_ = &node;
}

/// Expands one call that `sampler` selects. Returns nothing if a few samples find no call with exactly one successor.
std::optional<StateProperties> LazyGraph::expand_sampled_call(Node& node, StateView state) {
  const SuccessorGenerator::CallSelector select_call = [&](std::span<const SuccessorGenerator::CallGroup> calls) {
    node.sampled_call = sampler(calls);
    return *node.sampled_call;
  };
  for (int attempt = 0; attempt < max_sample_attempts; ++attempt) {
    const std::optional<StateProperties> properties = generator_->expand_call(state, select_call, successors_);
    if (properties && successors_.steps.size() == 1) return properties;
    if (!properties || !successors_.steps.empty()) break;
  }
  node.sampled_call.reset();
  successors_.clear();
  return {};
}

Error LazyGraph::make_model_error(const ModelFailure& failure, StateView state) const {
  return Error(fmt::format("{} {}, in the state {}", failure.failed_call.empty() ? "the model" : failure.failed_call,
                           failure.what(), join_strings(format_fields(generator_->describe_state(state)))),
               "'cordon check' looks for a shortest trace to it");
}

void LazyGraph::append_merged_target(const Node& /*node*/, std::uint32_t /*edge_index*/,
                                     std::string& /*packed_states*/) {
  throw_assertion_failure("a subclass that merges edges overrides append_merged_target");
}

/// Returns the packed states that an edge of `current_node_` leads to. They are valid until the next call.
Bytes LazyGraph::pack_target(const Node& node, std::uint32_t edge_index) {
  CORDON_DEBUG_ASSERT(current_node_ == &node);
  target_buffer_.clear();
  if (node.has_merged_edges) {
    append_merged_target(node, edge_index, target_buffer_);
  } else {
    append_packed_state(successors_.get_target(successors_.steps[edge_index], sources_.front().state), target_buffer_);
  }
  return target_buffer_;
}

LazyGraph::Node& LazyGraph::compute_target(Node& node, std::uint32_t edge_index) {
  const bool is_revisit = current_node_ != &node;
  compute_successors(node);
  // Since the successors had to be computed again, linking all that can be linked now saves later computations.
  if (is_revisit && node.is_cached() && !node.has_merged_edges) link_known_targets(node);
  Edge& edge = node.edges[edge_index];
  if (edge.target != nullptr) return *edge.target;

  // A sampling walk that has left the cached nodes skips the look-up, and so stays transient.
  const Bytes packed_states = pack_target(node, edge_index);
  Node& target = sampler && !node.is_cached() ? create_node(packed_states) : intern_node(packed_states);
  if (!node.is_cached()) {
    edge.target = &target;
  } else if (target.is_cached()) {
    link_edge(node, edge_index, target);
  }
  return target;
}

void LazyGraph::link_known_targets(Node& node) {
  for (std::uint32_t edge_index = 0; edge_index < node.edges.size(); ++edge_index) {
    if (node.edges[edge_index].target != nullptr) continue;
    const auto found = nodes_by_states_.find(pack_target(node, edge_index));
    if (found != nodes_by_states_.end()) link_edge(node, edge_index, *found->second);
  }
}

void LazyGraph::link_edge(Node& node, std::uint32_t edge_index, Node& target) {
  CORDON_DEBUG_ASSERT(node.is_cached() && target.is_cached() && unlinked_edge_count_ > 0);
  node.edges[edge_index].target = &target;
  --unlinked_edge_count_;
  if (on_edge_linked) on_edge_linked(node, edge_index);
}

void LazyGraph::end_walk() {
  transient_arena_.memory.release();
  transient_arena_.size = 0;
  current_node_ = nullptr;
}

void LazyGraph::expand_all(std::uint64_t max_node_count) {
  for (std::size_t id = 0; id < nodes_.size() && nodes_.size() <= max_node_count && !is_full(); ++id) {
    throw_if_interrupted();
    Node& node = *nodes_[id];
    const std::size_t edge_count = expand_node(node).size();
    for (std::uint32_t edge_index = 0; edge_index < edge_count; ++edge_index) follow_edge(node, edge_index);
  }
  end_walk();
}

std::optional<LazyGraph::Path> LazyGraph::find_shortest_path(Node& start, SearchQuery& query) {
  struct QueueEntry {
    Node* node;
    std::uint32_t parent_index;  ///< It is an index into the queue.
    std::uint32_t edge_index;    ///< This edge of the parent leads to `node`.
    std::uint32_t depth;
  };
  // Walks search often, so the queue's memory is reused.
  thread_local std::vector<QueueEntry> queue;
  queue.assign(1, {&start, 0, 0, 0});
  start.search_stamp = ++search_stamp_;
  for (std::uint32_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    const QueueEntry current = queue[queue_index];
    Node& node = *current.node;
    if (query.is_goal(node)) {
      Path path(current.depth);
      for (std::uint32_t entry_index = queue_index; entry_index != 0; entry_index = queue[entry_index].parent_index)
        path[queue[entry_index].depth - 1] = queue[entry_index].edge_index;
      return path;
    }
    const std::span edges = expand_node(node);
    query.edge_budget -= std::ssize(edges) + 1;
    if (query.is_budget_exhausted()) break;
    if (current.depth >= query.max_depth) continue;
    for (std::uint32_t edge_index = 0; edge_index < edges.size(); ++edge_index) {
      if (edges[edge_index].target == &node || !query.can_take_edge(node, edges[edge_index])) continue;
      Node& target = follow_edge(node, edge_index);
      if (std::exchange(target.search_stamp, search_stamp_) != search_stamp_)
        queue.push_back({&target, queue_index, edge_index, current.depth + 1});
    }
  }
  return {};
}

}  // namespace cordon::inline graph

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory_resource>
#include <span>

#include "graph/machine.hpp"
#include "support/error.hpp"

namespace cordon::inline graph {

/// Holds the part of a Machine's graph that has been requested. It interns states as nodes, and computes a node's edges
/// and an edge's target on demand. The viewer uses it as it is; conformance::LazyDeterminizedGraph extends it to nodes
/// that stand for several states.
///
/// Nodes are *cached* until they exceed the memory limit. Later nodes are *transient*: they have no id, are not
/// interned, and last only until end_walk(). So a walk can go on through an infinite machine in bounded memory.
///
/// Every function that creates or expands a node throws an Error if the model fails.
class LazyGraph {
 public:
  struct Node;

  struct Edge {
    Node* target = nullptr;  ///< It is null until the edge is linked; follow_edge() computes it.
    LabelId label{};
    std::int8_t size_change = 0;  ///< It is -1, 0 or 1, as the packed state shrinks, keeps its size or grows.
    bool is_loop = false;

    // LazyGraph does not use the remaining fields. A walk reads them at each step, so they are not in a side table.
    std::uint16_t action_id = 0;
    std::uint32_t call_id = 0;  ///< See conformance::ObservableLabel.
    bool is_covered = false;
    std::uint8_t miss_count = 0;  ///< A walk has planned the edge this often without the system taking it.

    bool is_event() const { return call_id == 0; }
  };

  struct Node {
    Bytes packed_states = {};     ///< It identifies the node; see append_packed_state().
    Bytes packed_observers = {};  ///< A subclass may store the first state's observer values here.
    std::span<Edge> edges = {};   ///< It is empty until the node is expanded.
    const std::string* error = nullptr;
    StateId id = no_state;  ///< Cached nodes are numbered in the order of their creation.
    std::uint32_t search_stamp = 0;
    std::optional<std::uint32_t> sampled_call = {};  ///< If `sampler` chose the node's only edge, this is its result.
    bool is_expanded = false;
    bool is_accepting = false;  ///< All of its states accept.

    bool has_merged_edges = false;  ///< Otherwise, it has one state, and edge i is that state's successor i.
    bool is_covered = false;        ///< LazyGraph does not use this.

    bool is_cached() const { return id != no_state; }
  };

  /// Each element is an index into the edges of the node that the previous elements lead to.
  using Path = std::vector<std::uint32_t>;

  struct SearchQuery {
    std::function<bool(Node&)> is_goal;
    std::function<bool(const Node&, const Edge&)> can_take_edge = [](const Node&, const Edge&) { return true; };
    std::uint64_t max_depth = UINT64_MAX;
    std::int64_t edge_budget = INT64_MAX;  ///< The search subtracts 1 for each node and each edge that it visits.

    bool is_budget_exhausted() const { return edge_budget < 0; }
  };

  /// `memory_limit` is in bytes. It applies once to the cached nodes, and once to the transient nodes.
  explicit LazyGraph(std::shared_ptr<Machine> source_machine, std::size_t memory_limit = SIZE_MAX);
  LazyGraph(const LazyGraph&) = delete;
  LazyGraph& operator=(const LazyGraph&) = delete;
  virtual ~LazyGraph() = default;

  /// Returns the cached node that has `packed_states`, or else a new node.
  Node& intern_node(Bytes packed_states);
  /// Returns the edges of `node`, and computes them at the first call.
  std::span<Edge> expand_node(Node& node) {
    if (!node.is_expanded) create_edges(node);
    return node.edges;
  }
  /// Returns the target of an edge of `node`, which must be expanded.
  Node& follow_edge(Node& node, std::uint32_t edge_index) {
    Node* const target = node.edges[edge_index].target;
    return target != nullptr ? *target : compute_target(node, edge_index);
  }
  /// Follows all edges breadth first, until the graph is full or has more than `max_node_count` nodes.
  void expand_all(std::uint64_t max_node_count);
  /// Searches breadth first for a node that satisfies `query.is_goal`.
  std::optional<Path> find_shortest_path(Node& start, SearchQuery& query);
  /// Frees the transient nodes.
  void end_walk();

  static void append_packed_state(StateView state, std::string& packed_states);
  static std::vector<StateView> unpack_states(Bytes packed_states);

  /// Returns the cached nodes, indexed by id.
  std::span<Node* const> get_nodes() const { return nodes_; }
  /// Returns the number of edges that leave cached nodes.
  std::uint64_t get_edge_count() const { return edge_count_; }
  /// Returns whether every reachable node is cached and expanded.
  bool is_complete() const { return unlinked_edge_count_ == 0 && expanded_node_count_ == nodes_.size(); }
  bool is_full() const { return cached_arena_.size > memory_limit_; }
  bool is_walk_too_large() const { return transient_arena_.size > memory_limit_; }
  SuccessorGenerator& get_generator() const { return *generator_; }

  const std::shared_ptr<Machine> machine;
  std::vector<Node*> initial_nodes;
  /// If it is set, a transient node gets only the edge of one call that it selects, which saves computing the others.
  SuccessorGenerator::CallSelector sampler;
  /// If it is set, it is called when an edge is linked between two cached nodes.
  std::function<void(const Node& source, std::uint32_t edge_index)> on_edge_linked;

 protected:
  /// Describes a state of the node that was expanded last. Its successors end at `successor_end` in `successors_`.
  struct SourceState {
    StateView state;
    std::size_t successor_end;
  };
  struct EagerExpansion {};

  /// Makes a graph that expands each node at its creation. The subclass's constructor must call add_initial_nodes(),
  /// which cannot reach the overriders from here.
  LazyGraph(std::shared_ptr<Machine> source_machine, std::size_t memory_limit, EagerExpansion);
  void add_initial_nodes();

  /// Is called when `node` has been given one edge for each element of `successors_`. It may replace the edges
  /// through allocate_edges(), if it sets `has_merged_edges`.
  virtual void refine_node(Node& /*node*/) {}
  /// Appends the states that an edge leads to, for a node with merged edges whose successors are in `successors_`.
  virtual void append_merged_target(const Node& node, std::uint32_t edge_index, std::string& packed_states);
  /// Gives `node` `count` uninitialized edges, in the memory of its present edges if they are enough.
  void allocate_edges(Node& node, std::size_t count);
  /// Returns a copy of `bytes` that lasts as long as `node`.
  Bytes store_bytes(const Node& node, Bytes bytes);

  Successors successors_;
  std::vector<SourceState> sources_;

 private:
  struct Arena {
    std::pmr::monotonic_buffer_resource memory;
    std::size_t size = 0;  ///< It estimates the bytes that the nodes use, and is compared with the memory limit.
  };

  Arena& get_arena(const Node& node) { return node.is_cached() ? cached_arena_ : transient_arena_; }

  Node& create_node(Bytes packed_states);
  void create_edges(Node& node);
  void compute_successors(Node& node);
  std::optional<StateProperties> expand_sampled_call(Node& node, StateView state);
  Node& compute_target(Node& node, std::uint32_t edge_index);
  Bytes pack_target(const Node& node, std::uint32_t edge_index);
  void link_known_targets(Node& node);
  void link_edge(Node& node, std::uint32_t edge_index, Node& target);
  Error make_model_error(const ModelFailure& failure, StateView state) const;

  std::unique_ptr<SuccessorGenerator> generator_;
  std::size_t memory_limit_;
  bool is_eager_ = true;
  Arena cached_arena_;
  Arena transient_arena_;
  std::vector<Node*> nodes_;
  boost::unordered_flat_map<Bytes, Node*> nodes_by_states_;
  const Node* current_node_ = nullptr;  ///< `successors_` and `sources_` belong to this node.
  std::string target_buffer_;
  std::uint32_t search_stamp_ = 0;
  std::uint64_t expanded_node_count_ = 0;
  std::uint64_t edge_count_ = 0;
  std::uint64_t unlinked_edge_count_ = 0;
};

}  // namespace cordon::inline graph

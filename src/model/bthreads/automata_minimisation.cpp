// This file implements Automata::minimise_states by partition refinement.

#include <algorithm>
#include <map>

#include "model/bthreads/automata.hpp"

namespace cordon::model {
namespace {

using Node = Automata::Node;
using NodeSignature = std::vector<std::uint32_t>;

/// The coarsest partition of the nodes in which all nodes of a block react alike to every event.
class Partition {
 public:
  explicit Partition(const std::deque<Node>& nodes) : nodes_(nodes), predecessors_(nodes.size()) {
    std::map<std::tuple<std::uint32_t, bool, bool, bool, const std::string*, std::string>, std::uint32_t>
        initial_blocks;
    for (const Node& node : nodes) {
      const threads::SyncStatement& statement = node.statement;
      const std::tuple attributes(node.thread_index, statement.is_hot, statement.is_refining, statement.has_ended,
                                  node.halt_message, node.failure);
      const std::uint32_t block = initial_blocks.try_emplace(attributes, initial_blocks.size()).first->second;
      block_ids.push_back(block);
      block_sizes_.resize(initial_blocks.size());
      ++block_sizes_[block];
      dirty_nodes_.insert(node.index);
      for (const Automata::EventTransition& transition : node.transitions) {
        for (const Node* next : transition.next_nodes) predecessors_[next->index].push_back(node.index);
      }
    }
    while (!dirty_nodes_.empty()) split_blocks();
  }

  std::vector<std::uint32_t> block_ids;  ///< It is indexed by node.

 private:
  NodeSignature compute_signature(const Node& node) const {
    NodeSignature signature;
    for (const Automata::EventTransition& transition : node.transitions) {
      signature.insert(signature.end(), {transition.event, transition.is_requested, transition.is_blocked,
                                         transition.is_awaited && node.statement.is_refining,
                                         static_cast<std::uint32_t>(transition.next_nodes.size())});
      for (const Node* next : transition.next_nodes) signature.push_back(block_ids[next->index]);
    }
    return signature;
  }

  /// Splits each block by the signatures of its dirty nodes. A node is dirty when one of its successors has moved to a
  /// new block, so it differs from every clean node. If a whole block is dirty, its largest group keeps the block id.
  void split_blocks() {
    std::map<std::uint32_t, std::map<NodeSignature, std::vector<std::uint32_t>>> groups;
    for (const std::uint32_t index : std::exchange(dirty_nodes_, {}))
      groups[block_ids[index]][compute_signature(nodes_[index])].push_back(index);
    for (const auto& [block, block_groups] : groups) {
      std::size_t dirty_count = 0;
      for (const auto& [signature, members] : block_groups) dirty_count += members.size();
      const auto retained_group =
          dirty_count < block_sizes_[block]
              ? block_groups.end()
              : std::ranges::max_element(block_groups, {}, [](const auto& group) { return group.second.size(); });
      for (auto group = block_groups.begin(); group != block_groups.end(); ++group) {
        if (group == retained_group) continue;
        for (const std::uint32_t index : group->second) {
          block_ids[index] = static_cast<std::uint32_t>(block_sizes_.size());
          dirty_nodes_.insert(predecessors_[index].begin(), predecessors_[index].end());
        }
        block_sizes_[block] -= group->second.size();
        block_sizes_.push_back(group->second.size());
      }
    }
  }

  const std::deque<Node>& nodes_;
  std::vector<std::vector<std::uint32_t>> predecessors_;
  std::vector<std::size_t> block_sizes_;
  std::set<std::uint32_t> dirty_nodes_;
};

}  // namespace

void Automata::minimise_states() {
  const std::vector<std::uint32_t> node_blocks = Partition(nodes).block_ids;
  std::map<std::uint32_t, Node*> representatives;
  for (Node& node : nodes) representatives.try_emplace(node_blocks[node.index], &node);
  const auto redirect_to_representative = [&](Node*& node) { node = representatives[node_blocks[node->index]]; };
  std::ranges::for_each(initial_nodes, redirect_to_representative);
  for (Node& node : nodes) {
    node.execution.reset();
    node.is_merged = representatives[node_blocks[node.index]] != &node;
    for (EventTransition& transition : node.transitions) {
      std::ranges::for_each(transition.next_nodes, redirect_to_representative);
      node.transition_event_mask |= std::uint64_t{1} << (transition.event % 64);
    }
  }
}

}  // namespace cordon::model

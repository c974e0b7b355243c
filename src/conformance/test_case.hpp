#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/ids.hpp"

namespace cordon::conformance {

/// Is an adaptive test: a small graph, at each node of which the system may take one of several steps. A fixed sequence
/// of calls is the case without branches.
struct TestCase {
  // Step::next_node is the index of a node, or one of these three values.
  static constexpr std::uint32_t end = UINT32_MAX;               ///< The test passes unless another event comes.
  static constexpr std::uint32_t open_end = UINT32_MAX - 1;      ///< The test passes, and more events may come.
  static constexpr std::uint32_t inconclusive = UINT32_MAX - 2;  ///< The models allow the step, but the slice does not.

  /// Says whether the models can also take a step to a state that the slice omits.
  enum class Ambiguity : std::uint8_t {
    None,
    UntilObserved,  ///< They can, but the observers tell that state from those of the slice.
    Lasting,
  };

  struct Step {
    LabelId label;
    StateId state;  ///< This is the argument for Suite::get_expected_state after the step, or `no_state` if unknown.
    std::uint32_t next_node;
    /// If it is not 0, the step is an event. Once this many events are queued, starting with this one, their order with
    /// the node's call matters, and cannot be determined if they overlap it.
    std::uint8_t race_length = 0;
    /// The step is an event that the slice does not take here. It stays in the queue while the test makes its call.
    bool is_deferred = false;
    Ambiguity ambiguity = Ambiguity::None;
    /// The step is a call that does not wait for a required event, although it races with it. That event may have
    /// happened already, and only be on its way.
    bool is_preempting = false;
  };
  /// Says how long a test waits for an event at a node, and what it means if none comes.
  enum class Quiescence : std::uint8_t {
    NoWait,        ///< The test only checks for an event that has already come.
    Allowed,       ///< The test waits for the quiescence timeout, and then continues.
    Inconclusive,  ///< The test waits for the event timeout, but only the slice requires the event.
    Fails,         ///< The test waits for the event timeout, and then fails.
  };
  /// The test first waits for one of the node's events. If none comes and that is allowed, it makes the node's one call
  /// and expects one of that call's responses, or passes if the node has no call. Where several steps have the
  /// same label, the observers select one.
  struct Node {
    std::uint32_t first_step;  ///< It is an index into `steps`. A node's first step is its planned one.
    Quiescence quiescence = Quiescence::NoWait;
  };

  std::span<const Step> get_steps(std::size_t node_index) const {
    const std::size_t end_index = node_index + 1 < nodes.size() ? nodes[node_index + 1].first_step : steps.size();
    return {steps.data() + nodes[node_index].first_step, steps.data() + end_index};
  }
  bool has_branches() const { return steps.size() > planned_step_count; }

  std::string name;
  StateId initial_state{};
  std::size_t planned_step_count = 0;  ///< The planned path consists of the first step of this many leading nodes.
  std::vector<Node> nodes;
  std::vector<Step> steps;
};

}  // namespace cordon::conformance

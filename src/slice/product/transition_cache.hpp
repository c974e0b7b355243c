#pragma once

#include "slice/product/outcome_enumerator.hpp"

namespace cordon::slice {

/// Computes and caches the position that follows a call and its response. It belongs to one thread.
class TransitionCache {
 public:
  /// A transition whose target position does not depend on the data. `no_position` means that the scenario rejects it.
  struct CachedTransition {
    static constexpr std::uint32_t no_position = UINT32_MAX;

    std::uint64_t call_key = UINT64_MAX;  ///< The source position is in the high half, and the call id in the low.
    std::uint32_t response = 0;           ///< The top bit says whether the model accepts afterwards.
    LabelId label{};
    std::uint32_t position = no_position;
  };

  TransitionCache(Slicer& slicer, TermEvaluator& evaluator, CompositeState& models)
      : slicer_(slicer), evaluator_(evaluator), models_(models), recent_(1U << recent_bits) {}

  /// Returns the slot of a direct-mapped cache, which serves most steps of a machine with one model.
  CachedTransition& get_recent_slot(std::uint64_t call_key, std::uint32_t response) {
    return recent_[((call_key + (std::uint64_t{response} << 20U)) * 0x9E3779B97F4A7C15U) >> (64 - recent_bits)];
  }

  /// Appends the successors of `step`, whose data `target_data` locates. Returns whether they are the same for any
  /// data, and then sets the label and position of `cached`.
  bool add_successors(TermRef source_term, Bytes source_data, const CallOutcome& step, Successor target_data,
                      const ModelValuation& target_valuation, Successors& successors, CachedTransition& cached);
  /// Appends the successors of a call that no model takes.
  void add_unmodelled_successors(TermRef source_term, const ActionCalls& action_calls, const ActionCalls::Group& group,
                                 std::uint32_t call_index, const ModelValuation& valuation, Successors& successors);

  /// Returns the label of `step`, or nothing if the responses of its rules disagree.
  std::optional<Label> make_label(const CallOutcome& step) const;
  /// Returns the epsilon closure of those derivatives of `source_term` whose participants are in `participant_sets`.
  ClosureResults compute_next_positions(TermRef source_term, const Label& label,
                                        const std::vector<IdSet>& participant_sets,
                                        const ModelValuation& target_valuation);
  void clear();

 private:
  static constexpr unsigned recent_bits = 12;
  static constexpr std::size_t max_cached_transitions = std::size_t{1} << 20;
  struct InternedLabel {
    LabelId id{};
    const Label* label = nullptr;  ///< It is null if the rules disagree.
    bool has_free_values = false;  ///< The scenario may refine the label; see LabelRefiner.
  };

  InternedLabel intern_label(const CallOutcome& step);
  void append_refined_successors(TermRef source_term, std::vector<Label> labels,
                                 const std::vector<IdSet>& participant_sets, Successor target_data,
                                 const ModelValuation& target_valuation, Successors& successors);
  void append_successors(const ClosureResults& branches, InternedLabel interned, Successor target_data,
                         Successors& successors);

  Slicer& slicer_;
  TermEvaluator& evaluator_;
  CompositeState& models_;
  std::vector<CachedTransition> recent_;
  /// Maps a position, a call id, a label and the accepting models to the final label and the target position.
  boost::unordered_flat_map<std::tuple<std::uint32_t, std::uint32_t, LabelId, ModelSet>,
                            std::pair<LabelId, std::uint32_t>>
      transitions_;
  /// Maps a call id and a response id to their label.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, InternedLabel> labels_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> joint_response_ids_;
};

}  // namespace cordon::slice

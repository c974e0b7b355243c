#pragma once

#include "bpmn/analysis/input_action.hpp"
#include "bpmn/analysis/marking.hpp"
#include "graph/models.hpp"

namespace cordon::bpmn {

/// Presents a diagram as a Model. Each InputAction is a rule, and each variable that it provides is a parameter. The
/// requirements of a step are the ids of the flows and elements that it covers.
///
/// To limit the state space, the model drops dead variables and the elapsed time, and lets a non-interrupting event
/// occur again only after its previous token has left its branch.
class DiagramModel final : public Model {
 public:
  /// This also names the machine that consists of the whole model.
  static constexpr const char* name = "Process";

  /// Throws Error if `file` is not a valid diagram or has no start event.
  DiagramModel(const fs::path& file, Warnings& warnings);

  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double /*rule_timeout_seconds*/) const override;

  /// Returns the input action of `label`, or null if only a Cord script defines its action.
  const InputAction* find_input_action(const Label& label) const;
  VariableValue to_variables(const InputAction& input_action, const Row& inputs) const;
  /// Returns the step of `label` as an English sentence.
  std::string describe_label(const Label& label) const;

  const Diagram diagram;
  std::vector<DataFlowFacts> dataflow_facts;
  const std::vector<InputAction> input_actions;
  /// An element's entry is set if only non-interrupting events lead to it, so that it may hold several tokens.
  std::vector<bool> is_non_interrupting_branch;
  /// An element's entry is set if it is a merge on no cycle, which at most one token should pass.
  std::vector<bool> is_acyclic_merge;
  /// This maps the index of a non-interrupting event to the set of elements that its tokens can reach.
  std::map<std::uint32_t, std::vector<bool>> non_interrupting_branches;
  std::vector<std::string> packed_rows;  ///< Each input action has its rows as a packed Sequence.

 private:
  void find_non_interrupting_branches();
  void find_acyclic_merges();
  void add_rule(const InputAction& input_action);
  const Type* infer_column_type(const InputRows& input_rows, std::size_t column);

  MarkingType state_type_;
  std::map<std::string, std::size_t> rule_indexes_by_action_;
  // `description_` points into these containers.
  std::deque<std::string> texts_;
  std::deque<Type> types_;
  std::deque<std::vector<Member>> members_;
  std::deque<std::vector<ModelDescription::Parameter>> parameters_;
  std::deque<ModelDescription::Domain> domains_;
  std::vector<ModelDescription::Rule> rules_;
  ModelDescription description_;
};

inline constexpr const char* merge_marker_prefix = "$passed ";

/// Returns the name of the scope variable which records that a token has passed `merge`.
inline std::string get_merge_marker(const Element& merge) { return merge_marker_prefix + merge.id; }

}  // namespace cordon::bpmn

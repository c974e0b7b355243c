#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "graph/models.hpp"
#include "model/bthreads/automata.hpp"

namespace cordon::model {

/// Presents b-threads as a Model. A state consists of one node for each declared thread, followed by the sorted nodes
/// of the spawned threads.
///
/// If the threads have few enough states, the constructor enumerates and minimises them, and a search only reads
/// tables. Otherwise they are computed on demand, under a lock.
class BThreadModel final : public Model, public FeatureSelectable {
 public:
  using Node = Automata::Node;

  /// No instance exists yet, so the enumeration runs under `default_rule_timeout_seconds`.
  BThreadModel(const threads::Program& program, std::vector<const threads::Thread*> selected_threads);

  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double rule_timeout_seconds) const override;
  std::vector<std::string> get_features() const override;
  std::shared_ptr<const Model> select_features(const std::vector<std::string>& names) const override;

  /// Unless the model is enumerated, locks the automata and limits the threads' code to `timeout_seconds` for each
  /// call. The lock is global, since all threads of a module share its tables of events.
  std::unique_lock<std::mutex> acquire_lock(double timeout_seconds) const;
  const std::string& get_packed_id(Node& node) const {
    return node.packed_id.empty() ? assign_packed_id(node) : node.packed_id;
  }
  /// Reads one node and advances `in`. Returns null if the bytes name no node.
  Node* unpack_node(const char*& in) const;
  /// Returns the event of the rule with `data`, unless no thread has mentioned it.
  std::optional<Automata::EventId> find_event(std::uint32_t rule_index, Bytes data) const;

  mutable Automata automata;
  const bool is_enumerated;
  bool has_spawned_threads = false;
  std::vector<const threads::Kind*> event_kinds;  ///< It is indexed by rule.

 private:
  void describe_state();
  void describe_rules();
  std::string make_bound_hint() const;
  void index_new_events() const;
  const std::string& assign_packed_id(Node& node) const;

  const threads::Program& program_;

  std::vector<Node*> nodes_by_number_;
  mutable std::unordered_map<Bytes, Node*> nodes_by_packed_id_;
  mutable Automata::EventId indexed_event_count_ = 0;
  mutable std::map<std::pair<const threads::Kind*, std::string>, Automata::EventId> event_ids_;

  // `description_` points into these containers.
  std::deque<std::string> texts_;
  std::deque<std::vector<Member>> members_;
  std::deque<Type> types_;
  std::deque<ModelDescription::Domain> domains_;
  std::vector<ModelDescription::Rule> rules_;
  ModelDescription description_;
};

}  // namespace cordon::model

#pragma once

#include <map>

#include "dsl/behaviour.hpp"

namespace cordon::app {

/// Finds whether patterns match some label. A pattern that names the values of a label takes one look-up.
class LabelIndex {
 public:
  /// `label` must outlive the index. All labels must be added before the first query.
  void add_label(const Label& label) { labels_by_action_[label.action].push_back(&label); }
  /// Returns whether one of `patterns` matches a label, in which a wildcard matches anything.
  bool matches_any(std::span<const dsl::InvocationPattern> patterns);

 private:
  bool matches_by_lookup(const dsl::InvocationPattern& pattern);

  std::map<const Action*, std::vector<const Label*>> labels_by_action_;
  /// For an action and some of its slots, it maps the values in those slots to the labels that have them.
  std::map<std::pair<const Action*, std::vector<std::size_t>>, std::map<Row, std::vector<const Label*>>> indexes_;
};

}  // namespace cordon::app

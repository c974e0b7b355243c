#pragma once

// Observational equivalence of labels: which steps a tester can tell apart.

#include <map>
#include <optional>

#include "graph/action.hpp"

namespace cordon::conformance {

struct ObservableLabel {
  const LabelTable::Entry* label = nullptr;
  std::uint32_t observation_id = 0;  ///< Labels with the same action and text share it.
  std::uint32_t call_id = 0;         ///< All responses to one call share it. All events share the id 0.
  bool is_unambiguous = true;        ///< Its values are exact, so two such labels never match the same response.

  bool is_event() const { return call_id == 0; }
};

/// Computes the ObservableLabel of each label on demand. It is not thread-safe.
class ObservableLabelCache {
 public:
  ObservableLabelCache(const LabelTable& labels, std::optional<double> tolerance)
      : labels_(labels), tolerance_(tolerance) {}

  ObservableLabel operator[](LabelId label) const {
    return label < entries_.size() && entries_[label].label != nullptr ? entries_[label] : compute_entry(label);
  }
  /// Returns whether a test may match a system that takes `other` with `observed`, another response to the same call.
  /// It allows for tests trying the most specific response first.
  bool can_be_mistaken_for(LabelId other, LabelId observed) const;

  std::optional<double> get_tolerance() const { return tolerance_; }

 private:
  ObservableLabel compute_entry(LabelId label) const;

  const LabelTable& labels_;
  std::optional<double> tolerance_;
  mutable std::vector<ObservableLabel> entries_;
  mutable std::unordered_map<std::string, std::uint32_t> ids_;
};

/// Replaces each handle in `value` by a wildcard.
Value erase_handles(const Value& value);
/// Returns whether one value of the system may match both `a` and `b`.
bool can_values_overlap(const Value& a, const Value& b, std::optional<double> tolerance);

/// Returns whether `user_input` names `label` or its call. It may omit spaces, `out` parameters, the types of enums and
/// an empty `()`.
bool matches_user_input(const Label& label, std::string user_input);

}  // namespace cordon::conformance

#pragma once

#include <cordon/abi/interface.hpp>
#include <memory>

#include "graph/action.hpp"

namespace cordon::inline graph {

/// The default of the switch RuleTimeout. It also limits a model's code that runs before any machine is chosen.
inline constexpr double default_rule_timeout_seconds = 10;

/// The models of a project.
using Models = std::vector<std::shared_ptr<const Model>>;

/// A Model whose b-threads Cord's `Features` can select by name.
class FeatureSelectable {
 public:
  virtual ~FeatureSelectable() = default;
  virtual std::vector<std::string> get_features() const = 0;
  virtual std::shared_ptr<const Model> select_features(const std::vector<std::string>& names) const = 0;
};

/// Returns the action that `rule` declares in its signature.
Action make_action(const ModelDescription::Rule& rule);

}  // namespace cordon::inline graph

#include "params/argument_constraints.hpp"

#include <fmt/format.h>

namespace cordon::params {

std::optional<std::uint64_t> ArgumentConstraints::find_requested_limit() const {
  std::optional<std::uint64_t> limit;
  for (const dsl::GuardedStatement& statement : statements) {
    if (statement.kind == dsl::GuardedStatement::Kind::Limit)
      limit = std::min<std::uint64_t>(limit.value_or(statement.strength), statement.strength);
  }
  return limit;
}

void throw_expansion_limit_error(const ArgumentConstraints& constraints, const std::string& size_text) {
  throw Error(constraints.span,
              fmt::format("the expansion of {} has {}, past the limit of {}", constraints.description, size_text,
                          constraints.row_limit),
              "narrow the domains, add Combination.Pairwise or SetLimit, or raise DefaultParameterExpansionLimit");
}

}  // namespace cordon::params

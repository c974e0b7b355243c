#pragma once

#include "params/argument_constraints.hpp"
#include "slice/state/composite_state.hpp"
#include "slice/terms/term_factory.hpp"

namespace cordon::slice {

/// What terms need from the machine that they belong to. Any thread may call it.
class TermContext {
 public:
  virtual ~TermContext() = default;

  /// Returns constraints with no variables, whose expansion, row limit and seed come from the machine's switches.
  virtual params::ArgumentConstraints make_constraints(SourceRange location) const = 0;
  /// Returns the graph of `construct`, which is built once for each `operand` and entry `data`.
  virtual const ConstructGraph& get_construct_graph(const dsl::Behaviour& construct, TermRef operand, Bytes data,
                                                    const CompositeState& layout) = 0;
};

}  // namespace cordon::slice

#include "dsl/behaviour.hpp"

#include <unordered_set>

namespace cordon::dsl {

std::vector<const Behaviour*> collect_reachable_behaviours(const Behaviour& root) {
  std::vector<const Behaviour*> behaviours;
  std::unordered_set<const Behaviour*> visited{nullptr};  // A construct may lack a completer or a shoot behaviour.
  std::vector<const Behaviour*> stack{&root};
  while (!stack.empty()) {
    const Behaviour* current = stack.back();
    stack.pop_back();
    if (!visited.insert(current).second) continue;
    behaviours.push_back(current);
    if (current->construct)
      stack.insert(stack.end(), {current->construct->completer, current->construct->shoot_behaviour});
    stack.insert(stack.end(), current->operands.rbegin(), current->operands.rend());
  }
  return behaviours;
}

}  // namespace cordon::dsl

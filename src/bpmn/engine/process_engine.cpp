#include "bpmn/engine/process_engine.hpp"

namespace cordon::bpmn {

std::vector<WaitState> find_receivers(ProcessEngine& engine, Element::Trigger trigger, const std::string& name,
                                      const VariableValue& key) {
  std::vector<WaitState> wait_states = engine.get_wait_states();
  std::set<const Element*> notified_processes;
  std::erase_if(wait_states, [&](const WaitState& wait_state) {
    if (wait_state.is_work_item || wait_state.element->trigger != trigger || wait_state.get_name() != name) return true;
    if (trigger == Element::Trigger::Signal) return false;
    return (wait_state.properties.contains("key") && !key.is_null() && wait_state.properties["key"] != key) ||
           !notified_processes.insert(&wait_state.element->get_process()).second;
  });
  return wait_states;
}

}  // namespace cordon::bpmn

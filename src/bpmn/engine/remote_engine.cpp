#include "bpmn/engine/remote_engine.hpp"

#include <fmt/format.h>

#include "conformance/system_under_test.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

const std::map<std::string, EngineEvent::Kind> event_kinds_by_name{
    {"activated", EngineEvent::Kind::Activated},    {"completed", EngineEvent::Kind::Completed},
    {"terminated", EngineEvent::Kind::Terminated},  {"took", EngineEvent::Kind::FlowTaken},
    {"wrote", EngineEvent::Kind::VariableWritten},  {"incident", EngineEvent::Kind::Incident},
    {"unsupported", EngineEvent::Kind::Unsupported}};

class RemoteEngine final : public ProcessEngine {
 public:
  RemoteEngine(const Diagram& diagram, const std::string& test_name, AdapterExchange exchange)
      : diagram_(diagram), exchange_(std::move(exchange)) {
    send_request({{"reset", true}, {"test", test_name}});
  }

  void start_instance(const Elements& start_elements, const VariableValue& variables) override {
    if (!terminate_after_elements.empty()) throw UnsupportedError("only the embedded engine takes runtimeInstructions");
    Json deployment{{"files", Json::array()}, {"stubs", stubbed_ids}};
    for (const Source& source : diagram_.sources) deployment["files"].push_back(fs::absolute(source.name).string());
    Json ids = Json::array();
    for (const Element* element : start_elements) ids.push_back(element->id);
    call_adapter("Start", Json::array({deployment, start_elements.front()->get_process().id, ids, variables}));
  }

  void resume_wait_state(std::uint32_t handle, const VariableValue& variables) override {
    call_adapter("Resume", Json::array({handle, variables}));
  }

  void throw_bpmn_error(std::uint32_t handle, const std::string& code, const VariableValue& variables) override {
    call_adapter("Raise", Json::array({handle, code, variables}));
  }

  bool set_variables(std::uint32_t instance, const Element& element, const VariableValue& variables,
                     bool is_local) override {
    call_adapter("Assign", Json::array({instance, element.id, variables, is_local}));
    return true;
  }

  std::vector<WaitState> get_wait_states() override { return wait_states_; }

 private:
  Json send_request(const Json& request) const {
    Json response = exchange_(request);
    if (response.contains("error"))
      throw conformance::ConformanceFailure("the adapter says: " +
                                            truncate_text(escape_unprintable(serialize_json(response["error"])), 1000));
    return response;
  }

  /// Files may share ids, so the element is looked up in the process of its instance first.
  const Element* resolve_element(const Json& item) {
    const std::string id = item.at("element");
    const Element* const process =
        processes_.try_emplace(item.value("instance", 1U), diagram_.find_process(id)).first->second;
    const auto process_element = std::ranges::find_if(diagram_.elements, [&](const Element& candidate) {
      return candidate.id == id && &candidate.get_process() == process;
    });
    const Element* const element =
        process_element == diagram_.elements.end() ? diagram_.find_element(id) : &*process_element;
    if (element == nullptr)
      throw conformance::ConformanceFailure(fmt::format("the adapter names {}, which is not in the diagram",
                                                        escape_unprintable(serialize_json(item["element"]))));
    return element;
  }

  void call_adapter(const char* action, const Json& arguments) try {
    const Json result = send_request({{"action", action}, {"args", arguments}}).at("result");
    for (const Json& item : result.at("events")) {
      const EngineEvent event{.kind = event_kinds_by_name.at(item.at("kind")),
                              .element = resolve_element(item),
                              .instance_id = item.value("instance", 1U),
                              .is_multi_instance_body = item.value("body", false),
                              .text = escape_unprintable(item.value("text", "")),
                              .value = normalize_value(item.value("value", Json()))};
      if (event.is(EngineEvent::Kind::FlowTaken) != event.element->is(Element::Type::Flow))
        throw std::out_of_range("only a flow is taken, and only taken");
      event_log.push_back(event);
    }
    wait_states_.clear();
    for (const Json& item : result.at("waiting")) {
      WaitState& wait_state = wait_states_.emplace_back(item.at("handle"), resolve_element(item), item,
                                                        resolve_element(item)->work_kind != Element::WorkKind::None);
      if (!item.contains("name")) wait_state.properties["name"] = wait_state.element->subject.get_string_literal();
      if (item.contains("after"))
        wait_state.properties["after"] = std::llround(std::clamp(item["after"].get<double>(), 0.0, 1e15));
      if (item.contains("refused")) wait_state.properties["refused"] = item["refused"].get<std::string>();
    }
  } catch (const Json::exception& error) {
    throw conformance::ConformanceFailure(
        fmt::format("the adapter's answer to {} is not that of an engine: {}", action, error.what()));
  } catch (const std::out_of_range&) {
    throw conformance::ConformanceFailure(fmt::format(
        "the adapter's answer to {} has an event of an unknown kind, or of the wrong kind for its element", action));
  }

  const Diagram& diagram_;
  AdapterExchange exchange_;
  std::map<std::uint32_t, const Element*> processes_;  ///< It is keyed by instance id.
  std::vector<WaitState> wait_states_;
};

}  // namespace

std::unique_ptr<ProcessEngine> create_remote_engine(const Diagram& diagram, const std::string& test_name,
                                                    AdapterExchange exchange) {
  return std::make_unique<RemoteEngine>(diagram, test_name, std::move(exchange));
}

}  // namespace cordon::bpmn

#include "app/commands/test_session.hpp"

#include <fmt/format.h>

#include <charconv>

#include "app/adapter_builder.hpp"
#include "run/adapters/adapter_factory.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::app {

using conformance::Mock;

namespace {

constexpr std::uint64_t default_coverage_megabytes = 64;
constexpr std::uint64_t max_coverage_megabytes = 16'384;

Mock parse_mock(const std::string& spec) {
  if (spec.empty()) return {Mock::Kind::AsModel};
  if (spec == "ask") return {Mock::Kind::Interactive};
  constexpr std::string_view fail_prefix = "fail:";
  if (!spec.starts_with(fail_prefix)) return {Mock::Kind::Fixed, spec};
  Mock mock{Mock::Kind::Failing};
  const char* const end = spec.data() + spec.size();
  if (const auto [parsed_end, error] = std::from_chars(spec.data() + fail_prefix.size(), end, mock.failure_count);
      parsed_end != end || error != std::errc())
    throw Error(fmt::format("'{}' does not say how often the mock fails", spec), "write it as --mock Send=fail:2");
  return mock;
}

}  // namespace

std::vector<const Action*> find_methods(std::span<const Action> methods, const std::string& name,
                                        const std::string& option) {
  std::vector<const Action*> found;
  std::vector<std::string> names;
  for (const Action& method : methods) {
    if (name == "*" || method.name == name || get_unqualified_name(method.owner) + '.' + method.name == name)
      found.push_back(&method);
    names.push_back(method.name);
  }
  if (found.empty())
    throw Error(fmt::format("{} names '{}', which is no action", option, name),
                suggest_name(name, names, "'cordon list' shows the actions"));
  return found;
}

TestSession::TestSession(CommandContext& command, SystemOptions options, Project& project,
                         const dsl::MachineDefinition& machine)
    : context(project, machine, command.make_search_options(), command.warnings),
      command_(command),
      options_(std::move(options)),
      project_(project) {}

void TestSession::add_mock(const std::string& text) {
  const std::size_t equals_index = std::min(text.find('='), text.size());
  const Mock mock = parse_mock(text.substr(std::min(equals_index + 1, text.size())));
  for (const Action* method : find_methods(config.adapter_interface.methods, text.substr(0, equals_index), "--mock")) {
    if (mock.kind != Mock::Kind::AsModel && (method->is_event || method->id >= config.adapter_interface.action_count) &&
        !text.starts_with('*'))
      throw Error(fmt::format("{} is not a call, so its mock can only do as the model says", method->name),
                  "write --mock " + method->name);
    config.mocks[method->id] = mock;
  }
}

void TestSession::configure_execution(const std::vector<const LabelTable::Entry*>* labels, bool is_live) {
  config.set_adapter_interface(build_adapter_interface(context, labels));
  if (!is_live) std::ranges::fill(config.mocks, Mock{Mock::Kind::AsModel});
  config.make_machine = [this] { return context.make_lazy_machine(); };
  for (const std::string& mock : options_.mocks) add_mock(mock);
  config.before_hook = options_.before_hook;
  config.after_hook = options_.after_hook;
  config.timeout =
      options_.timeout.value_or(context.switches.get_number("StepTimeout", SystemOptions::default_timeout));
  config.prompt_user = [this](const std::string& prompt) { return command_.console.prompt_user(prompt); };
}

void TestSession::connect_system(const std::vector<const LabelTable::Entry*>* labels, bool is_live) {
  const fs::path& module_path = options_.adapter_module;
  // A prebuilt module has the methods for any walk of the machine.
  configure_execution(module_path.empty() ? labels : nullptr, is_live);
  if (!module_path.empty()) {
    config.create_system = [this, file = fs::absolute(module_path)] {
      return run::make_native_adapter(config.adapter_interface, file);
    };
    return;
  }
  const auto needs_system = [&](const Action& method) {
    return config.mocks[method.id].kind == Mock::Kind::None && !method.is_internal &&
           (method.id >= config.adapter_interface.action_count || config.adapter_interface.is_used[method.id]);
  };
  if (std::ranges::any_of(config.adapter_interface.methods, needs_system))
    config.create_system =
        create_adapter_factory(project_, context, config.adapter_interface, options_.adapter_command);
}

std::size_t TestSession::get_coverage_memory_limit() const {
  return std::clamp<std::uint64_t>(context.switches.get_count("CoverageMemory", default_coverage_megabytes), 1,
                                   max_coverage_megabytes)
         << 20U;
}

const std::shared_ptr<conformance::LazyDeterminizedGraph>& TestSession::get_lazy_graph() {
  if (lazy_graph_) return lazy_graph_;
  const bool can_compare_packed =
      std::ranges::none_of(config.adapter_interface.get_observers(),
                           [](const Action& observer) { return can_contain_handles(*observer.result_type); });
  const auto validate_label = [this](const LabelTable::Entry& label) { context.require_testable({&label}); };
  return lazy_graph_ = std::make_shared<conformance::LazyDeterminizedGraph>(
             context.make_lazy_machine(),
             conformance::LazyDeterminizedGraph::Options{
                 config.adapter_interface.adapter_config.tolerance, get_coverage_memory_limit(), validate_label,
                 can_compare_packed && config.adapter_interface.observer_count != 0});
}

}  // namespace cordon::app

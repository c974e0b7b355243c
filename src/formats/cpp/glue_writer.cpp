#include "formats/cpp/glue_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cordon/abi/driver.hpp>

#include "formats/cpp/value_code.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {
namespace {

using TypeKind = Type::Kind;

constexpr const char* glue_template = R"(#include <cordon/detail/glue.hpp>
{headers}#include {adapter}

namespace {{
namespace glue = cordon::glue;

{records}
{methods}struct CordonDriver final : glue::Marshaller {{
  cordon::Events events;
{adapters}  cordon::Objects objects;

  bool call_method(std::uint32_t method, const char* inputs, cordon::Buffer<char>& answer) override {{
    in = inputs;
    out = &answer;
    switch (method) {{
{cases}    }}
    return false;
  }}
  int poll_event(long long milliseconds, cordon::Buffer<char>& arguments) override {{
    const cordon::Event event = events.next(milliseconds);
    if (event.name.empty()) return no_event;
    out = &arguments;
{events}    throw_conversion_error("the adapter reported " + event.text() + ", which is no event of the script");
  }}
}};
}}  // namespace

extern "C" [[gnu::visibility("default")]] cordon::Driver* {entry}() {{ return new CordonDriver; }}
)";

constexpr const char* method_template = R"(template <class Owner>
bool method{id}([[maybe_unused]] Owner* adapter, [[maybe_unused]] cordon::Objects& objects, glue::Marshaller& marshaller) {{
{inputs}  if constexpr (requires {{ {call}; }}) {{
    {keep}{call};
{outputs}    return true;
  }}
  return false;
}}

)";

/// Names the codec of each type in the glue. The codec of a struct is declared before its definition, since the struct
/// may be recursive.
class CodecRegistry {
 public:
  std::string get_codec(const Type& type) {
    return type.is_symbolic ? fmt::format("glue::SymbolicCodec<{}>", get_constant_codec(type))
                            : get_constant_codec(type);
  }

  std::set<std::string> headers;
  std::string declarations;
  std::string definitions;

 private:
  std::string get_constant_codec(const Type& type) {
    const auto get_member_codecs = [&] {
      return join_strings(type.members, ", ", [&](const Member& member) { return get_codec(*member.type); });
    };
    if (const std::string_view name = type.name;
        name.starts_with("std::") && !type.members.empty() && type.kind != TypeKind::Tuple)
      headers.insert(fmt::format("#include <{}>\n", get_container_header(std::string(name.substr(5)))));
    switch (type.kind) {
      case TypeKind::Enum: return get_enum_codec(type);
      case TypeKind::Handle:
        return fmt::format("glue::HandleCodec<{}>",
                           handle_type_ids_.try_emplace(type.name, handle_type_ids_.size()).first->second);
      case TypeKind::Array: return fmt::format("glue::ArrayCodec<{}, {}>", get_member_codecs(), type.size);
      case TypeKind::Sequence:
      case TypeKind::Set:
      case TypeKind::Map:
        return fmt::format("glue::ContainerCodec<{}, {}, {}>", get_member_codecs(), type.kind != TypeKind::Sequence,
                           type.allows_duplicates);
      case TypeKind::Optional: return fmt::format("glue::OptionalCodec<{}>", get_member_codecs());
      case TypeKind::Variant: return fmt::format("glue::VariantCodec<{}>", get_member_codecs());
      case TypeKind::Tuple: return fmt::format("glue::TupleCodec<{}>", get_member_codecs());
      case TypeKind::Struct: return get_record_codec(type, get_member_codecs);
      case TypeKind::Computed:
        throw Error("'cordon run' cannot check a computed value inside another", "return it by itself");
      default: return fmt::format("glue::ScalarCodec<{}>", get_cpp_type_name(type));
    }
  }

  static std::string get_enum_codec(const Type& type) {
    const std::string enumerators = join_strings(type.members, "", [&](const Member& member) {
      return fmt::format(", glue::Enumerator<{0}>{{{0}::{1}, {2}U}}", type.name, member.name,
                         static_cast<std::uint64_t>(member.value));
    });
    return fmt::format("glue::EnumCodec<{}, std::{}int{}_t{}>", type.name, type.is_signed ? "" : "u", 8 * type.size,
                       enumerators);
  }

  static std::string get_container_header(std::string container) {
    if (const auto position = container.find("multi"); position != std::string::npos)
      container.erase(position, std::strlen("multi"));
    return container;
  }

  std::string get_record_codec(const Type& type, std::function_ref<std::string()> get_member_codecs) {
    const auto [cached, is_new] = records_.try_emplace(type.name, fmt::format("Record{}", records_.size()));
    if (!is_new) return cached->second;
    declarations += fmt::format("struct {};\n", cached->second);
    const std::string member_codecs = get_member_codecs();
    definitions += fmt::format(
        "struct {0} : glue::StructCodec<{0}{1}{2}> {{\n  static auto fields(auto& value) {{ return std::tie({3}); "
        "}}\n}};\n",
        cached->second, member_codecs.empty() ? "" : ", ", member_codecs,
        join_strings(type.members, ", ", [](const Member& member) { return fmt::format("value.{}", member.name); }));
    return cached->second;
  }

  std::map<std::string, std::size_t> handle_type_ids_;
  std::map<std::string, std::string> records_;
};

class GlueWriter {
 public:
  explicit GlueWriter(const conformance::AdapterInterface& adapter_interface)
      : interface_(adapter_interface), config_(adapter_interface.adapter_config) {
    for (const Action& action : std::span(adapter_interface.methods).first(adapter_interface.action_count)) {
      if (!adapter_interface.is_used[action.id]) continue;
      for (const std::string& name :
           config_.needs_adapter(action) ? config_.get_class_names(action) : std::vector<std::string>())
        add_adapter(to_cpp_qualified_name(name));
      if (config_.is_on_object(action)) object_classes_.insert(get_class_name(action));
    }
    if (adapters_.empty() && adapter_interface.observer_count != 0)
      add_adapter(to_cpp_qualified_name(config_.get_class_name({})));
  }

  /// Generates code for every action of the adapter classes in use, so that another scenario seldom needs a new
  /// compilation.
  std::string generate_source() {
    for (const Action& method : interface_.methods) {
      if (method.is_internal) continue;
      const bool is_used = method.id >= interface_.action_count || interface_.is_used[method.id];
      const bool is_available = config_.is_on_object(method) ? object_classes_.contains(get_class_name(method))
                                                             : std::ranges::contains(adapters_, get_class_name(method));
      if (const std::string unnamed_type = find_unnamed_type(method); !unnamed_type.empty()) {
        if (is_used)
          throw Error(method.location, fmt::format("'cordon run' cannot name the C++ type of {}", unnamed_type),
                      "give the action a rule in the model, and pass each handle of an event by itself");
      } else if (method.is_event) {
        if (is_used || is_available) add_event(method);
      } else if (is_available) {
        add_method(method);
      }
    }
    std::string adapter_members;
    for (std::size_t i = 0; i < adapters_.size(); ++i)
      adapter_members += fmt::format("  {} adapter{};\n", adapters_[i], i);
    return fmt::format(glue_template, fmt::arg("headers", join_strings(codecs_.headers, "")),
                       fmt::arg("adapter", to_cpp_string(config_.header)),
                       fmt::arg("records", codecs_.declarations + codecs_.definitions), fmt::arg("methods", methods_),
                       fmt::arg("adapters", adapter_members), fmt::arg("cases", cases_), fmt::arg("events", events_),
                       fmt::arg("entry", driver_entry_symbol));
  }

 private:
  void add_adapter(const std::string& name) {
    if (!std::ranges::contains(adapters_, name)) adapters_.push_back(name);
  }

  std::string get_class_name(const Action& method) const {
    if (method.id >= interface_.action_count) return adapters_.empty() ? "" : adapters_.front();
    if (!config_.is_on_object(method)) return to_cpp_qualified_name(config_.get_class_name(method));
    const Type* receiver = method.is_constructor ? nullptr : method.parameters.front().type;
    return to_cpp_qualified_name(receiver == nullptr ? method.name : receiver->name);
  }

  bool may_have_method(const std::string& adapter, const Action& method) const {
    return method.id >= interface_.action_count ||
           std::ranges::contains(config_.get_class_names(method), adapter, to_cpp_qualified_name);
  }

  static std::string find_unnamed_type(const Action& method) {
    for (const Parameter& parameter : method.parameters) {
      const Type* type = parameter.type;
      if (type == nullptr ||
          ((method.is_event || method.is_constructor) && can_contain_handles(*type) && !is_handle(type)))
        return fmt::format("'{}' of {}", parameter.name, method.name);
    }
    return method.has_result && method.result_type == nullptr ? "the result of " + method.name : "";
  }

  std::string get_argument_type(const Action& method, std::size_t index, std::size_t cpp_parameter_index) const {
    const Parameter& parameter = method.parameters[index];
    if (is_handle(parameter.type)) return "cordon::Token";
    if (parameter.type->kind == TypeKind::String && !parameter.is_output()) return "glue::StringArgument";
    if (!can_contain_handles(*parameter.type)) return get_cpp_type_name(*parameter.type);
    return fmt::format("decltype(glue::deduce_parameter<{}>(&Owner::{}))", cpp_parameter_index,
                       to_cpp_identifier(method.name));
  }

  void add_method(const Action& method) {
    const bool is_on_object = config_.is_on_object(method);
    const bool has_receiver = is_on_object && method.has_receiver;
    std::string inputs;
    std::string outputs;
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < method.parameters.size(); ++i) {
      const Parameter& parameter = method.parameters[i];
      const std::string name = fmt::format("argument{}", i);
      const std::string codec = codecs_.get_codec(*parameter.type);
      const bool is_token = is_handle(parameter.type);
      inputs += fmt::format("  {} {}{{}};\n", get_argument_type(method, i, has_receiver ? i - 1 : i), name);
      if (parameter.is_input()) inputs += fmt::format("  {}::get(marshaller, {});\n", codec, name);
      if (!parameter.is_input()) {
        // An `out` parameter has an optional initial value.
        inputs += is_token
                      ? fmt::format("  {}.blank(marshaller.read_count() != 0 && marshaller.read_count() != 0);\n", name)
                      : fmt::format("  if (marshaller.read_count() != 0) {}::get(marshaller, {});\n", codec, name);
      }
      if (parameter.is_output()) outputs += fmt::format("    {}::put(marshaller, {});\n", codec, name);
      if (i == 0 && has_receiver) {
        inputs += "  adapter = &argument0.as<Owner>();\n";
      } else if (is_token && !parameter.is_output() &&
                 object_classes_.contains(to_cpp_qualified_name(parameter.type->name))) {
        arguments.push_back(fmt::format("{}.as<{}>()", name, to_cpp_qualified_name(parameter.type->name)));
      } else {
        arguments.push_back(parameter.is_output() || is_token ? name : fmt::format("std::move({})", name));
      }
    }
    if (method.has_result)
      outputs += fmt::format("    {}::put(marshaller, result);\n", codecs_.get_codec(*method.result_type));
    const std::string call = is_on_object && method.is_constructor
                                 ? fmt::format("objects.own(new Owner({}))", join_strings(arguments))
                                 : fmt::format("adapter->{}{}({})", method.is_constructor ? "New" : "",
                                               to_cpp_identifier(method.name), join_strings(arguments));
    methods_ += fmt::format(
        method_template, fmt::arg("id", method.id), fmt::arg("inputs", inputs), fmt::arg("call", call),
        fmt::arg("keep", method.has_result ? "const auto& result = " : "(void)"), fmt::arg("outputs", outputs));
    cases_ += fmt::format("      case {}:\n", method.id);
    if (is_on_object)
      cases_ += fmt::format("        if (method{}<{}>(nullptr, objects, *this)) return true;\n", method.id,
                            get_class_name(method));
    for (std::size_t index = 0; index < adapters_.size() && !is_on_object; ++index) {
      // The first adapter that has the method takes the call.
      if (may_have_method(adapters_[index], method))
        cases_ += fmt::format("        in = inputs;\n        if (method{}(&adapter{}, objects, *this)) return true;\n",
                              method.id, index);
    }
    cases_ += "        break;\n";
  }

  void add_event(const Action& event) {
    std::string condition =
        fmt::format("event.is({}, {})", to_cpp_string(event.get_full_name()), event.parameters.size());
    for (std::size_t i = 0; i < event.parameters.size() && event.is_overloaded; ++i) {
      if (const Type* type = event.parameters[i].type; !is_handle(type))
        condition += fmt::format(" && event.args[{}].has_kind_of<{}>()", i, get_cpp_type_name(*type));
    }
    events_ += fmt::format("    if ({}) {{\n", condition);
    for (std::size_t i = 0; i < event.parameters.size(); ++i) {
      const Type* type = event.parameters[i].type;
      events_ += fmt::format("      {}::put(*this, event.args[{}]{});\n", codecs_.get_codec(*type), i,
                             is_handle(type) ? "" : fmt::format(".as<{}>()", get_cpp_type_name(*type)));
    }
    events_ += fmt::format("      return {};\n    }}\n", event.id);
  }

  const conformance::AdapterInterface& interface_;
  const conformance::AdapterConfig& config_;
  std::vector<std::string> adapters_;
  std::set<std::string> object_classes_;
  CodecRegistry codecs_;
  std::string methods_;
  std::string cases_;
  std::string events_;
};

}  // namespace

std::string generate_glue(const conformance::AdapterInterface& adapter_interface) {
  return GlueWriter(adapter_interface).generate_source();
}

}  // namespace cordon::formats

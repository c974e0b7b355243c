#include "dsl/methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dsl/operators.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

using enum Value::Kind;

/// Gives checked access to the arguments of a call. Argument 0 is the receiver.
struct MethodCall {
  const Row& arguments;
  SourceRange location;

  const Value& get_receiver() const { return arguments[0]; }
  const Value& operator[](std::size_t index) const {
    if (index >= arguments.size()) throw Error(location, "this call lacks an argument");
    return arguments[index];
  }
  const std::string& get_string(std::size_t index) const {
    if (!(*this)[index].is(String)) throw Error(location, fmt::format("{} is not a string", to_text(arguments[index])));
    return arguments[index].text;
  }
  const Value& get_collection(std::size_t index) const {
    const Value& value = (*this)[index];
    if (value.is(Sequence) || value.is(Set) || value.is(Map)) return value;
    throw Error(location, fmt::format("{} is not a collection", to_text(value)));
  }
  /// Returns an iterator to argument 1 among the receiver's items, or among the keys of a map.
  auto find_item() const {
    return std::ranges::find_if(get_collection(0).items, [&](const Value& item) {
      return are_values_equal(get_receiver().is(Map) ? item.items[0] : item, (*this)[1], location);
    });
  }
  Value apply_operator(std::string_view symbol) const {
    return apply_binary(symbol, get_receiver(), (*this)[1], location);
  }
};

Value add_range(const Value& collection, const Row& new_items, SourceRange location) {
  Row items = collection.items;
  for (const Value& item : new_items) {
    const bool is_typed = collection.type != nullptr;
    items.push_back(is_typed ? convert_or_throw(item, *collection.type->members[0].type, location) : item);
  }
  return Value::make_collection(collection.kind, std::move(items));
}

Value call_remove(const MethodCall& call) {
  Row items = call.get_collection(0).items;
  const auto position = items.begin() + (call.find_item() - call.get_receiver().items.begin());
  if (position != items.end()) items.erase(position);
  return Value::make_collection(call.get_receiver().kind, std::move(items));
}

Value call_add(const MethodCall& call) {
  if (!call.get_collection(0).is(Map)) return add_range(call.get_receiver(), {call[1]}, call.location);
  return add_range(call_remove(call), {Value::make_collection(Tuple, {call[1], call[2]})}, call.location);
}

Value call_add_range(const MethodCall& call) {
  return add_range(call.get_collection(0), call.get_collection(1).items, call.location);
}

Value call_to_sequence(const MethodCall& call) {
  return Value::make_collection(Sequence, call.get_collection(0).items);
}

Value call_contains(const MethodCall& call) {
  if (call.get_receiver().is(String)) return Value::make_bool(call.get_string(0).contains(call.get_string(1)));
  return Value::make_bool(call.find_item() != call.get_receiver().items.end());
}

Value call_indexer(const MethodCall& call) {
  const Value& receiver = call.get_receiver();
  if (receiver.is(Map) && call.find_item() != receiver.items.end()) return call.find_item()->items[1];
  const std::size_t size = receiver.is(String) ? receiver.text.size() : receiver.items.size();
  if (receiver.is(Map) || !call[1].is(Int) || call[1].number < 0 || call[1].number >= static_cast<Integer>(size)) {
    throw Error(call.location, fmt::format("{} has no item at {}", to_text(receiver), to_text(call[1])));
  }
  const auto index = static_cast<std::size_t>(call[1].number);
  return receiver.is(String) ? Value{.kind = Char, .number = receiver.text[index]} : receiver.items[index];
}

const std::map<std::string, Value (*)(const MethodCall&)>& get_method_table() {
  static const std::map<std::string, Value (*)(const MethodCall&)> table{
      {"[]", call_indexer},
      {"Add", call_add},
      {"Override", call_add},
      {"Remove", call_remove},
      {"Contains", call_contains},
      {"ContainsKey", call_contains},
      {"AddRange", call_add_range},
      {"Union", call_add_range},
      {"ToSet", [](const MethodCall& call) { return Value::make_collection(Set, call.get_collection(0).items); }},
      {"ToSequence", call_to_sequence},
      {"ToArray", call_to_sequence},
      {"Count", [](const MethodCall& call) { return get_member(call.get_receiver(), "Count", call.location); }},
      {"Equals", [](const MethodCall& call) { return call.apply_operator("=="); }},
      {"HasFlag",
       [](const MethodCall& call) { return apply_binary("==", call.apply_operator("&"), call[1], call.location); }},
      {"StartsWith",
       [](const MethodCall& call) { return Value::make_bool(call.get_string(0).starts_with(call.get_string(1))); }},
      {"EndsWith",
       [](const MethodCall& call) { return Value::make_bool(call.get_string(0).ends_with(call.get_string(1))); }},
      {"ToString",
       [](const MethodCall& call) {
         return apply_binary("+", Value::make_string(""), call.get_receiver(), call.location);
       }},
      {"IsNullOrEmpty",
       [](const MethodCall& call) {
         return Value::make_bool(call.get_receiver().is(Null) || call.get_string(0).empty());
       }},
      {"Min", [](const MethodCall& call) { return call[call.apply_operator("<").number != 0 ? 0 : 1]; }},
      {"Max", [](const MethodCall& call) { return call[call.apply_operator(">").number != 0 ? 0 : 1]; }},
      {"Abs",
       [](const MethodCall& call) {
         return call_method("Max", {call.get_receiver(), apply_unary("-", call.get_receiver(), call.location)},
                            call.location);
       }},
  };
  return table;
}

}  // namespace

bool is_method(const std::string& name) { return get_method_table().contains(name); }

Value call_method(const std::string& name, const Row& arguments, SourceRange location) {
  return get_method_table().at(name)({arguments, location});
}

Value get_member(const Value& owner, const std::string& name, SourceRange location) {
  if (const Value* field = owner.find_field(name)) return *field;
  if (name == "HasValue") return Value::make_bool(!owner.is(Null));
  if (name == "Value" && !owner.is(Null)) return owner;
  if (owner.is(String) || owner.is(Sequence) || owner.is(Set) || owner.is(Map)) {
    const std::size_t size = owner.is(String) ? owner.text.size() : owner.items.size();
    if (name == "Count" || name == "Length") return Value::make_integer(size);
    if (name == "IsEmpty") return Value::make_bool(size == 0);
  }
  if (owner.is(Tuple) && name.size() == 5 && name.starts_with("Item")) {
    return call_method("[]", {owner, Value::make_integer(name[4] - '1')}, location);
  }
  throw Error(location, fmt::format("{} has no field '{}'", truncate_text(to_text(owner), 100), name),
              suggest_name(name, owner.fields));
}

}  // namespace cordon::dsl

#include "value/state_diff.hpp"

#include <fmt/format.h>

#include <map>

#include "support/text.hpp"

namespace cordon::inline value {
namespace {

constexpr std::size_t max_value_length = 400;
constexpr std::size_t max_inline_length = 40;

void append_differences(const std::string& path, const Value& before, const Value& after,
                        std::vector<std::string>& differences);

/// Appends the differences between two sets or maps without duplicate keys.
void append_differences_by_key(const std::string& path, const Value& before, const Value& after,
                               std::vector<std::string>& differences) {
  const bool is_map = after.is(Value::Kind::Map);
  std::map<Value, std::pair<const Value*, const Value*>> entries;
  for (const Value& item : before.items) entries[is_map ? item.items[0] : item].first = &item;
  for (const Value& item : after.items) entries[is_map ? item.items[0] : item].second = &item;
  for (const auto& [key, entry] : entries) {
    const auto [old_item, new_item] = entry;
    const std::string item_path = fmt::format("{}[{}]", path, truncate_text(to_text(key), max_value_length));
    if (old_item == nullptr || new_item == nullptr) {
      differences.push_back(fmt::format(
          "{}: {}", item_path,
          new_item == nullptr
              ? "removed"
              : "added" + (is_map ? " as " + truncate_text(to_text(new_item->items[1]), max_value_length) : "")));
    } else if (is_map) {
      append_differences(item_path, old_item->items[1], new_item->items[1], differences);
    }
  }
}

void append_differences(const std::string& path, const Value& before, const Value& after,
                        std::vector<std::string>& differences) {
  if (before == after) return;
  const std::string text = to_text(after);
  const bool is_keyed = before.kind == after.kind && (after.is(Value::Kind::Set) || after.is(Value::Kind::Map)) &&
                        (after.type == nullptr || !after.type->allows_duplicates);
  if (is_keyed && std::max(text.size(), to_text(before).size()) > max_inline_length) {
    append_differences_by_key(path, before, after, differences);
    return;
  }
  const bool has_same_shape = before.kind == after.kind && before.items.size() == after.items.size();
  const bool should_diff_fields = has_same_shape && after.is(Value::Kind::Struct) && before.fields == after.fields;
  const bool should_diff_items = has_same_shape && after.is(Value::Kind::Sequence) && text.size() > max_inline_length;
  if (!should_diff_fields && !should_diff_items) {
    differences.push_back(fmt::format("{}: {} -> {}", path, truncate_text(to_text(before), max_value_length),
                                      truncate_text(text, max_value_length)));
    return;
  }
  for (std::size_t i = 0; i < after.items.size(); ++i) {
    const std::string path_suffix =
        should_diff_fields ? (path.empty() ? "" : ".") + after.fields[i] : fmt::format("[{}]", i);
    append_differences(path + path_suffix, before.items[i], after.items[i], differences);
  }
}

}  // namespace

std::vector<std::string> format_fields(const Value& data) {
  std::vector<std::string> texts;
  texts.reserve(data.items.size());
  for (std::size_t i = 0; i < data.items.size(); ++i) {
    texts.push_back(data.fields[i] + " = " + truncate_text(to_text(data.items[i]), max_value_length));
  }
  return texts;
}

std::vector<std::string> diff_states(const Value& before, const Value& after) {
  std::vector<std::string> differences;
  append_differences("", before, after, differences);
  return differences;
}

}  // namespace cordon::inline value

#include "value/sample_values.hpp"

#include <algorithm>

#include "value/packing.hpp"
#include "value/types.hpp"

namespace cordon::inline value {
namespace {

constexpr std::size_t max_related_seed_count = 96;
/// Containers that are nested more deeply are empty, which ends the recursion for a recursive type.
constexpr int max_sample_depth = 3;

/// Returns the values from which samples are built.
std::vector<Value> list_sample_seeds(std::span<const Value> related_values) {
  std::vector<Value> seeds;
  for (const int number : {1, 2, -1, 3, 0, 4, 5, 7, 10, 100, 255, -1000, 1000})
    seeds.push_back(Value::make_integer(number));
  for (const char* text : {"a", "Zz 09", ""}) seeds.push_back(Value::make_string(text));
  seeds.push_back(Value::make_string(std::string(300, 'x')));
  seeds.push_back(Value::make_real(0.5L));

  std::set<Value> related_seeds;
  const auto add_related_seed = [&](const Value& part) {
    if (related_seeds.size() >= max_related_seed_count || part.contains_kind(Value::Kind::Handle) ||
        part.contains_kind(Value::Kind::Any))
      return;
    related_seeds.insert(part);
    if (!part.is(Value::Kind::Int)) return;
    related_seeds.insert(Value::make_integer(part.number - 1));
    related_seeds.insert(Value::make_integer(part.number + 1));
  };
  for (const Value& value : related_values) value.for_each(add_related_seed);
  seeds.append_range(related_seeds);

  for (const int bit_count : {7, 15, 31, 63}) {
    const Integer limit = Integer{1} << bit_count;
    for (const Integer number : {limit - 1, -limit, (2 * limit) - 1}) seeds.push_back(Value::make_integer(number));
  }
  return seeds;
}

/// Appends the packed sample with the index `seed_index`. Its parts are `seed` wherever that fits their type.
void pack_sample(const Type& type, const Value& seed, std::size_t seed_index, int depth, std::string& out) {
  using enum Type::Kind;
  const std::optional<Value> converted_seed = convert_value(seed, type);
  if (converted_seed && !converted_seed->contains_kind(Value::Kind::Any)) return pack_value(*converted_seed, type, out);
  if (type.is_symbolic || depth > max_sample_depth) return pack_default_value(type, out);
  const auto pack_elements = [&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      pack_sample(*type.members[0].type, i == 0 ? seed : Value::make_integer(i), seed_index + i, depth + 1, out);
  };
  switch (type.kind) {
    case Bool: return pack_value(Value::make_bool(seed_index % 2 == 0), type, out);
    case Char: return pack_value(Value::make_integer((seed_index * 37) % 128), type, out);
    case Enum:
      return pack_value(
          Value::make_integer(type.members.empty() ? 1 : type.members[seed_index % type.members.size()].value), type,
          out);
    case Array: return pack_elements(type.size);
    case Optional:
    case Sequence:
    case Set:
    case Map: {
      const std::size_t count = type.kind == Optional ? 1 : 1 + (seed_index % 3);
      pack_count(count, out);
      return pack_elements(count);
    }
    case Variant:
      pack_count(seed_index % type.members.size(), out);
      return pack_sample(*type.members[seed_index % type.members.size()].type, seed, seed_index, depth + 1, out);
    case Tuple:
    case Struct:
      // The fields of every other sample differ, so that code which compares two of them takes both branches.
      for (std::size_t i = 0; i < type.members.size(); ++i) {
        const bool is_shifted = seed.is(Value::Kind::Int) && seed_index % 2 == 1;
        pack_sample(*type.members[i].type, is_shifted ? Value::make_integer(seed.number + i) : seed,
                    seed_index + (i * (seed_index / 2)), depth, out);
      }
      return;
    default: return pack_default_value(type, out);
  }
}

}  // namespace

std::vector<Value> list_sample_values(const Type& type, std::span<const Value> related_values) {
  const std::vector<Value> seeds = list_sample_seeds(related_values);
  std::vector<Value> samples;
  std::set<std::string> packed_samples;
  for (std::size_t index = 0; index < seeds.size(); ++index) {
    std::string bytes;
    pack_sample(type, seeds[index], index, 0, bytes);
    if (packed_samples.insert(bytes).second) samples.push_back(decode_value(bytes, type));
  }
  return samples;
}

}  // namespace cordon::inline value

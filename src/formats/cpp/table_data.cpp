#include "formats/cpp/table_data.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "formats/cpp/value_code.hpp"

namespace cordon::formats {
namespace {

constexpr std::size_t table_line_length = 100;
/// Every compiler accepts a string literal of this many lines.
constexpr std::size_t lines_per_chunk = 150;

const Type& get_item_type(const Type& type, std::size_t index) {
  return *type.members[type.kind == Type::Kind::Tuple ? index : 0].type;
}

bool can_store_type(const Type& type) {
  using enum Type::Kind;
  const bool is_supported = std::ranges::contains(
      std::array{Bool, Char, Integer, Enum, Real, String, Array, Sequence, Set, Map, Tuple}, type.kind);
  return is_supported && std::ranges::all_of(type.members, [](const Member& member) {
           return member.type == nullptr || can_store_type(*member.type);
         });
}

}  // namespace

TableData::Cell TableData::intern_text(const std::string& text) {
  const auto [entry, is_new] = text_indexes_.try_emplace(text, text_indexes_.size());
  if (is_new) data_ += fmt::format("{}:{}", text.size(), text);
  return entry->second;
}

TableData::Cell TableData::append_record(const Record& record) {
  if (!record.empty()) data_ += fmt::format("{} ", fmt::join(record, " "));
  return std::exchange(cell_count_, cell_count_ + std::ssize(record));
}

TableData::Cell TableData::intern_record(const Record& record) {
  const auto [entry, is_new] = record_indexes_.try_emplace(fmt::format("{}", fmt::join(record, " ")), cell_count_);
  if (is_new) append_record(record);
  return entry->second;
}

bool TableData::can_store_value(const Value& value, const Type& type) {
  bool is_plain = true;
  value.for_each([&](const Value& part) {
    using enum Value::Kind;
    if (part.is(Any) || part.is(Handle) || part.is(Null) || part.is(Symbol) ||
        (part.is(Real) && !std::isfinite(part.real)))
      is_plain = false;
  });
  return is_plain && can_store_type(type);
}

void TableData::append_value(const Value& value, const Type& type, Record& record) {
  switch (type.kind) {
    case Type::Kind::Real: {
      constexpr int mantissa_bits = 64;
      int exponent = 0;
      const long double real = value.is(Value::Kind::Real) ? value.real : static_cast<long double>(value.number);
      const auto mantissa =
          static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(real), &exponent), mantissa_bits));
      record.insert(record.end(), {std::signbit(real) ? 1 : 0, static_cast<Cell>(mantissa), exponent - mantissa_bits});
      return;
    }
    case Type::Kind::String: record.push_back(intern_text(value.text)); return;
    case Type::Kind::Sequence:
    case Type::Kind::Set:
    case Type::Kind::Map: record.push_back(std::ssize(value.items)); break;
    case Type::Kind::Array:
    case Type::Kind::Tuple: break;
    default:
      record.push_back(static_cast<Cell>(value.number));
      if (value.is(Value::Kind::Enum) && find_enumerator_name(value) != nullptr)
        enumerators_[type.name].try_emplace(record.back(), find_enumerator_name(value));
      return;
  }
  for (std::size_t index = 0; index < value.items.size(); ++index)
    append_value(value.items[index], get_item_type(type, index), record);
}

TableData::Cell TableData::intern_value(const Value& value, const Type& type) {
  Record record;
  append_value(value, type, record);
  return intern_record(record);
}

std::string TableData::generate_enum_conversions() const {
  std::string code;
  for (const auto& [type, names] : enumerators_) {
    code += fmt::format(
        "\ntemplate <>\n[[maybe_unused]] {0} cordon_table::to_enumerator<{0}>(long long cordon_number) {{\n", type);
    for (const auto& [number, name] : names)
      code += fmt::format("  if (cordon_number == static_cast<long long>({}ULL)) return {}::{};\n",
                          static_cast<std::uint64_t>(number), type, name);
    code += fmt::format("  return static_cast<{}>(cordon_number);\n}}\n", type);
  }
  return code;
}

void TableData::write_chunks(std::ostream& out) const {
  out << "constexpr std::string_view cordon_table_chunks[] = {";
  for (std::size_t chunk_start = 0; chunk_start < data_.size(); chunk_start += table_line_length * lines_per_chunk) {
    const std::string_view chunk = std::string_view(data_).substr(chunk_start, table_line_length * lines_per_chunk);
    out << "\n  {";
    for (std::size_t line_start = 0; line_start < chunk.size(); line_start += table_line_length)
      out << (line_start == 0 ? "" : "\n   ") << to_cpp_string(chunk.substr(line_start, table_line_length));
    out << ", " << chunk.size() << "},";
  }
  out << "};\n\n";
}

}  // namespace cordon::formats

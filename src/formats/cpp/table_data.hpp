#pragma once

#include <map>
#include <ostream>
#include <unordered_map>

#include "value/value.hpp"

namespace cordon::formats {

/// Builds the cells and the texts that table_runtime.inc reads. They are written as string literals, which a compiler
/// reads much faster than code or initializers.
class TableData {
 public:
  using Cell = std::int64_t;
  using Record = std::vector<Cell>;
  static constexpr Cell none = -1;

  /// Each of these returns an index, which is that of an equal text or record if one was interned before.
  Cell intern_text(const std::string& text);
  Cell intern_record(const Record& record);
  Cell append_record(const Record& record);

  /// Returns whether `value` of `type` can be stored as a record.
  static bool can_store_value(const Value& value, const Type& type);
  Cell intern_value(const Value& value, const Type& type);

  /// Writes the definition of `cordon_table_chunks`.
  void write_chunks(std::ostream& out) const;
  /// Returns a specialization of `to_enumerator` for each enum among the values.
  std::string generate_enum_conversions() const;

 private:
  void append_value(const Value& value, const Type& type, Record& record);

  std::string data_;
  std::map<std::string, std::map<Cell, std::string>> enumerators_;  ///< It maps an enum and a number to a name.
  Cell cell_count_ = 0;
  std::unordered_map<std::string, Cell> text_indexes_;
  std::unordered_map<std::string, Cell> record_indexes_;  ///< Its keys are the records as text.
};

}  // namespace cordon::formats

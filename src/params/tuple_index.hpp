#pragma once

#include "params/columns.hpp"

namespace cordon::params {

/// Numbers the tuples that a covering array must cover: every combination of values in each group of columns.
class TupleIndex {
 public:
  struct IndexStride {
    std::uint32_t index;  ///< It is a column in `Group::columns`, and a group in `get_column_groups`.
    std::uint32_t stride;
  };
  struct Group {
    std::uint32_t first_tuple;
    std::vector<IndexStride> columns;
  };

  /// Derives the groups from the Combination statements, and may add derived columns to `columns`. If the full product
  /// is requested, there are no groups. Throws an Error if there are too many tuples.
  TupleIndex(const ArgumentConstraints& constraints, Columns& columns);

  std::uint32_t size() const { return size_; }
  const std::vector<Group>& get_groups() const { return groups_; }
  const std::vector<IndexStride>& get_column_groups(std::uint32_t column) const { return groups_by_column_[column]; }
  std::uint32_t get_group_index(std::uint32_t tuple) const;
  static std::uint32_t get_tuple_id(const Group& group, const ValueIndexes& cells) {
    std::uint32_t tuple = group.first_tuple;
    for (const IndexStride& column : group.columns) tuple += cells[column.index] * column.stride;
    return tuple;
  }
  /// Returns a row in which only the cells of `tuple` are assigned.
  ValueIndexes to_partial_row(std::uint32_t tuple) const;
  /// Returns a text such as "mode = Mode.Read, size = 0".
  std::string format_tuple(std::uint32_t tuple) const;

 private:
  void add_group(const ArgumentConstraints& constraints, const std::vector<std::uint32_t>& columns);

  const Columns& columns_;
  std::vector<Group> groups_;
  std::vector<std::vector<IndexStride>> groups_by_column_;
  std::uint32_t size_ = 0;
};

}  // namespace cordon::params

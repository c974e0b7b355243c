// A table of keys and values under SQLite's transactions.

#include <cordon/model.hpp>
#include <map>
#include <optional>
#include <string>

struct [[=cordon::model()]] Database {
  using Table = std::map<std::string, int>;

  Table rows;
  std::optional<Table> before;  // while a transaction is open

  [[=cordon::rule()]] bool Insert(const std::string& key, int value) { return rows.emplace(key, value).second; }
  [[=cordon::rule()]] int Delete(const std::string& key) { return static_cast<int>(rows.erase(key)); }
  [[=cordon::rule()]] bool Begin() { return !before && (before = rows); }
  [[=cordon::rule()]] bool Commit() { return std::exchange(before, {}).has_value(); }
  [[=cordon::rule()]] bool Rollback() {
    rows = before.value_or(rows);
    return Commit();
  }

  [[=cordon::observe()]] Table Rows() const { return rows; }
  [[=cordon::observe()]] Table Committed() const { return before.value_or(rows); }
};

// Models an LRU cache of five entries, as bench/peers/lru.pml does. The newest entry comes first.
#include <algorithm>
#include <cordon/model.hpp>
#include <optional>
#include <vector>

struct Entry {
  int key = 0;
  int value = 0;
};

struct Cache {
  static constexpr std::size_t capacity = 5;
  std::vector<Entry> entries;

  void Put(int key, int value) {
    if (!Erase(key) && entries.size() == capacity) entries.pop_back();
    entries.insert(entries.begin(), {key, value});
  }

  std::optional<int> Get(int key) {
    const auto entry = find(key);
    if (entry == entries.end()) return std::nullopt;
    std::rotate(entries.begin(), entry, entry + 1);
    return entries.front().value;
  }

  bool Erase(int key) {
    const auto entry = find(key);
    if (entry == entries.end()) return false;
    entries.erase(entry);
    return true;
  }

  std::vector<Entry>::iterator find(int key) {
    return std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.key == key; });
  }
};

CORDON_FIELDS(Entry, key, value);
CORDON_FIELDS(Cache, entries);
CORDON_MODEL(Cache, cordon::rule<&Cache::Put>("Put(key, value)"), cordon::rule<&Cache::Get>("Get(key)"),
             cordon::rule<&Cache::Erase>("Erase(key)"));

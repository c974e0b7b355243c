#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace cordon::inline support {

/// A bit set of small integers, such as the ids of actions. Ids below 64 need no allocation.
class IdSet {
 public:
  IdSet() = default;
  explicit IdSet(std::uint32_t id) { add(id); }

  void add(std::uint32_t id) {
    if (id / 64 > extra_words_.size()) extra_words_.resize(id / 64);
    (id < 64 ? first_word_ : extra_words_[(id / 64) - 1]) |= std::uint64_t{1} << (id % 64);
  }
  bool contains(std::uint32_t id) const { return ((get_word(id / 64) >> (id % 64)) & 1U) != 0; }
  bool empty() const { return first_word_ == 0 && extra_words_.empty(); }

  std::vector<std::uint32_t> to_vector() const {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t index = 0; index <= extra_words_.size(); ++index) {
      for (std::uint64_t bits = get_word(index); bits != 0; bits &= bits - 1)
        ids.push_back((64 * index) + std::countr_zero(bits));
    }
    return ids;
  }
  /// Appends bytes to `key` that are equal exactly for equal sets.
  void append_key(std::string& key) const {
    key += static_cast<char>(extra_words_.size());
    key.append(reinterpret_cast<const char*>(&first_word_), sizeof first_word_);
    key.append(reinterpret_cast<const char*>(extra_words_.data()), extra_words_.size() * sizeof first_word_);
  }

  friend IdSet operator|(const IdSet& a, const IdSet& b) {
    return combine_words(a, b, [](auto x, auto y) { return x | y; });
  }
  friend IdSet operator&(const IdSet& a, const IdSet& b) {
    return combine_words(a, b, [](auto x, auto y) { return x & y; });
  }
  friend IdSet operator-(const IdSet& a, const IdSet& b) {
    return combine_words(a, b, [](auto x, auto y) { return x & ~y; });
  }
  auto operator<=>(const IdSet&) const = default;

 private:
  std::uint64_t get_word(std::size_t index) const {
    if (index == 0) return first_word_;
    return index <= extra_words_.size() ? extra_words_[index - 1] : 0;
  }

  template <class Operation>
  static IdSet combine_words(const IdSet& a, const IdSet& b, Operation operation) {
    IdSet result;
    result.first_word_ = operation(a.first_word_, b.first_word_);
    for (std::size_t index = 1; index <= std::max(a.extra_words_.size(), b.extra_words_.size()); ++index) {
      result.extra_words_.push_back(operation(a.get_word(index), b.get_word(index)));
    }
    while (!result.extra_words_.empty() && result.extra_words_.back() == 0) result.extra_words_.pop_back();
    return result;
  }

  std::uint64_t first_word_ = 0;
  std::vector<std::uint64_t> extra_words_;  ///< The last word is never zero.
};

}  // namespace cordon::inline support

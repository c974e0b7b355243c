#pragma once

#include "graph/machine.hpp"
#include "support/assert.hpp"
#include "support/stable_array.hpp"

namespace cordon::inline graph {

class StateCompressor;

/// The states of a graph, packed in the order of their ids. They never move, so other threads may read earlier states
/// while one thread appends.
///
/// A record is the state's id if `has_ids`, its size plus one and its position as varints, and its data. With a
/// compressor, the list holds keys in place of records.
class StateList {
 public:
  /// The address of a record is the index of a block and an offset into it, in units of four bytes.
  using Address = std::uint64_t;
  static constexpr unsigned address_bits = 34;
  static constexpr std::size_t max_state_size = std::size_t{8} << 20;
  static constexpr std::size_t max_compressed_state_size = 128;

  StateList() : StateList(false) {}
  explicit StateList(bool has_ids) : header_size_(has_ids ? sizeof(StateId) : 0) {}

  /// Call this before other threads read, so that appending never moves the array of blocks.
  void reserve_for_readers() { blocks_.reserve(max_block_count); }
  void shrink_to_fit() { blocks_.shrink_to_fit(); }

  Address append(const StateView& state);
  std::uint32_t size() const { return size_; }
  /// Returns a copy of a state, after skipping up to `index_interval` records. A Cursor reads consecutive states
  /// faster.
  State operator[](StateId id) const { return copy_state(make_cursor(id).read_next()); }

  /// Sets the compressor. The list must be empty, or `compressor` must give its states the keys that they have.
  void set_compressor(const StateCompressor& compressor);
  void append(std::span<const std::uint64_t> key) {
    for (const std::uint64_t word : key) words_.push_back(word);
    ++size_;
  }

  const char* get_record(Address address) const {
    return blocks_.data()[address >> offset_bits].data() + ((address & offset_mask) * alignment);
  }
  StateView read_state(const char* record) const {
    record += header_size_;
    const std::uint32_t size = read_varint(record) - 1;
    const std::uint32_t position = read_varint(record);
    return {position, {record, size}};
  }
  static StateId read_id(const char* record) {
    StateId id{};
    std::memcpy(&id, record, sizeof id);
    return id;
  }

  class Cursor {
   public:
    Cursor(const StateList& list, Address address) : list_(&list), address_(address) {}
    /// Returns the next state. The view of a compressed state is valid only until the next call.
    StateView read_next();

   private:
    const StateList* list_;
    Address address_;  ///< It is the state's id if the list is compressed.
    std::array<char, max_compressed_state_size> buffer_;
  };
  Cursor make_cursor(StateId id = {}) const;

 private:
  static constexpr unsigned offset_bits = 22;
  static constexpr Address offset_mask = (Address{1} << offset_bits) - 1;
  static constexpr std::size_t alignment = 4;
  static constexpr std::size_t max_block_count = std::size_t{1} << (address_bits - offset_bits);
  static constexpr std::uint32_t index_interval = 32;

  static std::uint32_t read_varint(const char*& in) {
    std::uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*in++);
      value |= std::uint32_t{byte & 0x7FU} << shift;
      if (byte < 0x80) [[likely]] {
        return value;
      }
    }
  }
  void add_block(std::size_t required_size);

  std::size_t header_size_;
  std::vector<PageAllocation> blocks_;
  std::shared_ptr<const StateCompressor> compressor_;
  /// These are the keys or, without a compressor, the address of every `index_interval`th record.
  StableArray<std::uint64_t> words_;
  // Only the appending thread uses the remaining members.
  std::size_t block_size_ = 0;
  std::size_t used_bytes_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace cordon::inline graph

#include "graph/state_list.hpp"

#include <algorithm>
#include <bit>

#include "graph/state_compressor.hpp"
#include "support/error.hpp"

namespace cordon::inline graph {
namespace {

/// This covers the id and the varints of a record, and the zero size that terminates a block.
constexpr std::size_t record_overhead = 32;
constexpr std::size_t min_block_size = 512;

char* write_varint(char* out, std::size_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out = static_cast<char>(value);
  return out + 1;
}

}  // namespace

void StateList::add_block(std::size_t required_size) {
  if (required_size > max_state_size) {
    throw Error(ExitCode::Incomplete, "a state takes more than 8 MB, which is the limit",
                "look for a field that keeps growing, and slice or filter it");
  }
  if (blocks_.size() == max_block_count) throw std::bad_alloc();
  const std::size_t size = std::clamp(std::max(4 * block_size_, std::bit_ceil(required_size + record_overhead)),
                                      min_block_size, alignment << offset_bits);
  blocks_.emplace_back(size);
  block_size_ = size;
  used_bytes_ = 0;
}

StateList::Address StateList::append(const StateView& state) {
  CORDON_DEBUG_ASSERT(compressor_ == nullptr);
  if (used_bytes_ + state.data.size() + record_overhead > block_size_) add_block(state.data.size());
  const Address address = ((blocks_.size() - 1) << offset_bits) | (used_bytes_ / alignment);
  if (size_ % index_interval == 0) words_.push_back(address);
  char* const record = blocks_.back().data() + used_bytes_;
  if (header_size_ != 0) std::memcpy(record, &size_, sizeof size_);
  char* const data = write_varint(write_varint(record + header_size_, state.data.size() + 1), state.position);
  std::ranges::copy(state.data, data);
  used_bytes_ += (data - record + state.data.size() + alignment - 1) / alignment * alignment;
  ++size_;
  return address;
}

void StateList::set_compressor(const StateCompressor& compressor) {
  compressor_ = std::make_shared<const StateCompressor>(compressor);
}

StateView StateList::Cursor::read_next() {
  if (const StateCompressor* const compressor = list_->compressor_.get()) {
    const std::uint64_t* const words = &list_->words_[address_++ * compressor->get_key_word_count()];
    return compressor->decompress({words[0], words[compressor->get_key_word_count() - 1]}, buffer_);
  }
  if (list_->get_record(address_)[list_->header_size_] == 0) address_ = (address_ | offset_mask) + 1;
  const char* const record = list_->get_record(address_);
  const StateView state = list_->read_state(record);
  address_ += (state.data.end() - record + alignment - 1) / alignment;
  return state;
}

StateList::Cursor StateList::make_cursor(StateId id) const {
  CORDON_DEBUG_ASSERT(id != no_state);
  if (compressor_ || id == 0) return {*this, id};
  Cursor cursor(*this, words_[id / index_interval]);
  for (std::uint32_t skipped_count = 0; skipped_count < id % index_interval; ++skipped_count) cursor.read_next();
  return cursor;
}

}  // namespace cordon::inline graph

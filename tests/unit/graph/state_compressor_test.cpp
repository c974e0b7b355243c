#include "graph/state_compressor.hpp"

#include <catch2/catch.hpp>
#include <random>
#include <set>

using namespace cordon;

namespace {

/// Returns states of `size` bytes that differ from a random base in at most `varying_bit_count` bits.
std::vector<State> make_similar_states(std::mt19937& random, std::size_t size, std::size_t varying_bit_count) {
  std::string base(size, '\0');
  for (char& byte : base) byte = static_cast<char>(random());
  std::vector<std::size_t> varying_bits(varying_bit_count);
  for (std::size_t& bit : varying_bits) bit = random() % (8 * size);
  std::vector<State> states;
  while (states.size() < 100) {
    State& state = states.emplace_back(random() % 4, base);
    for (const std::size_t bit : varying_bits) state.data[bit / 8] ^= static_cast<char>((random() % 2) << (bit % 8));
  }
  return states;
}

std::optional<StateCompressor::Key> compress_state(const StateCompressor& compressor, const State& state) {
  struct Item {
    StateCompressor::Key key;
  } item{};
  // The compressor reads past the end of a short state, so the test checks that those bytes do not matter.
  StateCompressor::StateBuffer buffer;
  buffer.fill('\x5A');
  std::ranges::copy(state.data, buffer.begin());
  const auto get_state = [&](const Item& /*item*/) {
    return StateView{state.position, {buffer.data(), state.data.size()}};
  };
  const bool is_compressed = compressor.get_key_word_count() == 1
                                 ? compressor.compress<1>(std::span(&item, 1), get_state)
                                 : compressor.compress<2>(std::span(&item, 1), get_state);
  return is_compressed ? std::optional(item.key) : std::nullopt;
}

StateCompressor train_compressor(const std::vector<State>& states) {
  StateCompressor compressor(states.front().to_view());
  for (const State& state : states) compressor.learn_varying_bits(state.to_view());
  return compressor;
}

void check_round_trips(const StateCompressor& compressor, const std::vector<State>& states) {
  std::set<StateCompressor::Key> keys;
  for (const State& state : states) {
    const std::optional<StateCompressor::Key> key = compress_state(compressor, state);
    REQUIRE(key.has_value());
    REQUIRE((*key)[0] != 0);
    StateCompressor::StateBuffer buffer;
    REQUIRE(copy_state(compressor.decompress(*key, buffer)) == state);
    keys.insert(*key);
  }
  CHECK(keys.size() == std::set(states.begin(), states.end()).size());
}

}  // namespace

TEST_CASE("compression loses nothing, and gives distinct states distinct keys") {
  const auto [size, varying_bit_count, key_word_count] =
      GENERATE(table<std::size_t, std::size_t, std::size_t>({{1, 4, 1}, {13, 12, 1}, {128, 16, 1}, {128, 70, 2}}));
  std::mt19937 random(GENERATE(range(0, 5)));
  const std::vector<State> states = make_similar_states(random, size, varying_bit_count);
  StateCompressor compressor = train_compressor(states);
  REQUIRE(compressor.compute_layout());
  CHECK(compressor.is_layout_valid());
  CHECK(compressor.get_key_word_count() == key_word_count);
  check_round_trips(compressor, states);
}

TEST_CASE("states that differ only in their size or their position are compressed apart") {
  const std::string zeros(20, '\0');
  const std::vector<State> states{{0, zeros}, {0, zeros.substr(0, 9)}, {0, ""}, {1, zeros}, {70'000, zeros}};
  StateCompressor compressor = train_compressor(states);
  REQUIRE(compressor.compute_layout());
  check_round_trips(compressor, states);
}

TEST_CASE("a state with a bit that was not learned has no key until it is learned, and old keys stay") {
  const std::vector<State> states{{0, "aaaaaaaaaaaa"}, {0, "aaaaaaaaaaac"}};
  StateCompressor compressor = train_compressor(states);
  REQUIRE(compressor.compute_layout());
  const auto old_key = compress_state(compressor, states[1]);
  const State other = GENERATE(State{0, "aaaaaaaaaaae"}, State{1, "aaaaaaaaaaaa"});
  CHECK_FALSE(compress_state(compressor, other).has_value());
  compressor.learn_varying_bits(other.to_view());
  REQUIRE(compressor.is_layout_valid());
  check_round_trips(compressor, {states[0], states[1], other});
  CHECK(compress_state(compressor, states[1]) == old_key);
}

TEST_CASE("there is no layout for states that are too large or vary too much") {
  std::mt19937 random(GENERATE(range(0, 3)));
  CHECK_FALSE(train_compressor(make_similar_states(random, StateCompressor::max_state_size + 1, 1)).compute_layout());
  CHECK_FALSE(train_compressor(make_similar_states(random, 64, 400)).compute_layout());
}

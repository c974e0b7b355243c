#include <random>

#include "fuzz/readers.hpp"
#include "harness/harness.hpp"

using namespace harness;

TEST_CASE("each reader accepts or rejects its seeds and small mutations of them") {
  run_cordon({"lint", get_model_path("values")});
  for (const auto& [name, read_input] : fuzz::get_readers()) {
    Arguments seeds;
    for (const fs::path& file :
         std::set<fs::path>(fs::directory_iterator(SOURCE_DIRECTORY "/tests/fuzz/seeds/" + name), {}))
      seeds.push_back(read_file(file));
    std::mt19937 random(1);
    std::map<bool, int> counts;
    for (std::size_t round = 0; round < 1500; ++round) {
      std::string text = seeds[round % seeds.size()];
      for (std::size_t change = round < seeds.size() ? 0 : 1 + (random() % 2); change > 0; --change) {
        const std::string& other = seeds[random() % seeds.size()];
        const std::array<std::size_t, 4> numbers{random() % (text.size() + 1), random() % 6, random() % other.size(),
                                                 random() % 6};
        text.replace(numbers[0], numbers[1], other, numbers[2], numbers[3]);
      }
      INFO(name << ": " << text);
      REQUIRE_NOTHROW(++counts[read_input(text)]);
    }
    INFO(name);
    CHECK(counts[true] >= 20);
    CHECK(counts[false] >= 20);
  }
}

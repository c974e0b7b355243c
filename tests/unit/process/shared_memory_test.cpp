#include "process/shared_memory.hpp"

#include <catch2/catch.hpp>

namespace cordon {
namespace {

TEST_CASE("a shared list rejects an append that does not fit, and truncates an assignment") {
  using namespace std::string_view_literals;
  SharedList<char> list(4);
  CHECK(list.append("abc"sv));
  CHECK_FALSE(list.append("de"sv));
  CHECK(copy_to_string(list) == "abc");
  list.assign("uvwxyz"sv);
  list.push_back('!');
  CHECK(copy_to_string(list) == "uvwx");
}

}  // namespace
}  // namespace cordon

// This is libFuzzer's entry point for the reader that $READER names. scripts/fuzz runs it.

#include <cstdint>
#include <cstdlib>

#include "fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& read = fuzz::get_readers().at(std::getenv("READER"));
  read(std::string(data, data + size));
  return 0;
}

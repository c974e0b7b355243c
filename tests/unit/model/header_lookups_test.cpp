#include "model/header_lookups.hpp"

#include <catch2/catch.hpp>

using namespace cordon::model;

TEST_CASE("the names of headers are found, and a comment or a test for an operator is no computed name") {
  HeaderLookups lookups;
  lookups.add_source("/project/main.cpp", R"(#include_next<a.h>
    /* You should #include this file, since
       #include's protect themselves. */
    #if defined(__has_include) && __has_include ("b/c.h")
    # embed <d.bin>)");
  CHECK(lookups.names == std::set<std::string>{"a.h", "b/c.h", "/project/b/c.h", "d.bin"});
  CHECK_FALSE(lookups.has_computed_name);
  lookups.add_source("/project/main.cpp", "#include CONFIG_HEADER");
  CHECK(lookups.has_computed_name);
}

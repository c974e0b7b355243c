#include "formats/cpp/value_code.hpp"

#include <catch2/catch.hpp>
#include <cordon/detail/type_descriptors.hpp>

using namespace cordon;
using namespace cordon::formats;

TEST_CASE("text in generated C++ stays inside its literal") {
  CHECK(to_cpp_string("\"); exit(1); //\n") == R"("\"); exit(1); //\n")");
  CHECK(to_cpp_string("?"
                      "?/") == R"("?\?/")");
  CHECK(to_cpp_string("\x01"
                      "7") == R"("\0017")");
  CHECK(to_cpp_identifier("2 keys, full") == "_2_keys__full");
}

TEST_CASE("an integer literal has the exact type where overloads need it") {
  CHECK(to_cpp_literal(Value::make_integer(1), detail::get_type_descriptor<short>()) == "1");
  CHECK(to_cpp_literal(Value::make_integer(1), detail::get_type_descriptor<short>(), true) ==
        "static_cast<std::int16_t>(1)");
  CHECK(to_cpp_literal(Value::make_integer(1), detail::get_type_descriptor<unsigned long long>(), true) == "1ULL");
  CHECK(to_cpp_literal(Value::make_integer(INT32_MIN), detail::get_type_descriptor<int>()) == "(-2147483647 - 1)");
}

TEST_CASE("a fresh handle is bound at its first occurrence, and compared at its second") {
  const Value handle{.kind = Value::Kind::Handle, .number = 1, .text = "File"};
  CheckBuilder builder({handle}, {}, {"sut"});
  builder.expect_value("first", handle, nullptr);
  builder.expect_value("second", handle, nullptr);
  const std::vector<Check> checks = builder.take_checks();
  REQUIRE(checks.size() == 2);
  CHECK(checks[0].kind == Check::Kind::Bind);
  CHECK(checks[0].left == "file_1.bind(first)");
  CHECK(checks[1].kind == Check::Kind::Condition);
  CHECK(checks[1].left == "file_1.is(second)");
}

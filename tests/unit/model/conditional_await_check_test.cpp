#include "model/conditional_await_check.hpp"

#include <catch2/catch.hpp>

#include "scratch_directory.hpp"
#include "support/error.hpp"

namespace cordon::model {
namespace {

TEST_CASE("a co_await that a conditional operator may skip is found") {
  const std::string body =
      GENERATE("x ? co_await request(A) : B;", "if (x && co_await request(A) == A) {}",
               "bool b = x || f(g(co_await request(A)));", "f(x ? A : Event(co_await waitFor(B)));",
               "f(x ? Event{co_await request(B)} : A);", "f(x and co_await g());", "f(x or items[co_await g()]);",
               "f(x && co_await maybe(name));", "f(x ? a, co_await g() : b);", "f(x ? a : b = co_await g());",
               "f(x && make<int, int>(co_await g()));", "f(x ? 1'0 : co_await g() + 1'0);",
               "f(x && [] { return 1; }() + co_await g());", "f(x ? ({ co_await g(); 1; }) : 2);",
               "f(((co_await g(parts)) && ...));", "sync({.request = x ? EventSet{A, co_await g()} : B});");
  CAPTURE(body);
  CHECK(find_conditional_await(body) == body.find("co_await"));
}

TEST_CASE("a co_await that always runs is accepted") {
  const std::string body =
      GENERATE("co_await request(x ? A : B);", "if (x && y) co_await request(A);", "auto&& e = co_await request(A);",
               "f(x || y, co_await request(A));", "x && y; co_await request(A);",
               "/* x ? co_await a */ // && co_await b", R"(mark("x ? co_await"); f('?' + co_await g());)",
               "for (auto&& x : co_await g()) {}", "f(x ? []() -> BThread { co_await g(); } : h);",
               "BThread f(T&& x) requires A<T> && B<T> { if (co_await g()) {} }", "if (co_await maybe(name) && x) {}",
               "f(x ? a : b, co_await g());", "f(R\"a(\" ? co_await )\")a\");");
  CAPTURE(body);
  CHECK(!find_conditional_await(body));
}

TEST_CASE("without the preprocessor, the await check follows cyclic includes, and skips files without b-threads") {
  const ScratchDirectory directory;
  write_file(directory / "model.cpp", "#include \"missing.hpp\"\n#include \"threads.hpp\"\n");
  write_file(directory / "threads.hpp", "#include \"model.cpp\"\nTask f() { x && co_await g(); }");
  CHECK_NOTHROW(reject_conditional_awaits(directory / "model.cpp", {}));
  write_file(directory / "threads.hpp", "#include \"model.cpp\"\nBThread f() { x && co_await g(); }");
  CHECK_THROWS_AS(reject_conditional_awaits(directory / "model.cpp", {}), Error);
}

}  // namespace
}  // namespace cordon::model

#include "dsl/evaluate.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "catch_diagnostic.hpp"
#include "dsl/expression_resolver.hpp"
#include "dsl/statements.hpp"

using namespace cordon;
using dsl::Expr;

namespace {

/// Resolves code in a scope that has the `int` variables x and y.
class CodeFixture {
 public:
  Expr resolve_value(const std::string& text) {
    return dsl::ExpressionResolver(symbols_, scope_).resolve_value(parse_code("(. " + text + " .)")[0]);
  }
  Expr resolve_pattern(const std::string& text) {
    return dsl::ExpressionResolver(symbols_, scope_).resolve_pattern(parse_code("(. " + text + " .)")[0], nullptr);
  }
  dsl::StatementList resolve_block(const std::string& text) {
    return dsl::resolve_statements(parse_code("{. " + text + " .}"), symbols_, scope_);
  }
  std::string evaluate_to_text(const std::string& text) {
    return to_text(dsl::evaluate_expression(resolve_value(text)));
  }
  dsl::Bindings bind_variables(int x_value, int y_value) const {
    dsl::Bindings bindings;
    bindings.bind(&x, Value::make_integer(x_value));
    bindings.bind(&y, Value::make_integer(y_value));
    return bindings;
  }

 private:
  dsl::SyntaxNode parse_code(const std::string& text) {
    return dsl::parse_behaviour(sources_.emplace_back("test", text));
  }

  std::deque<Source> sources_;
  Warnings warnings_{[](const Diagnostic& /*warning*/) {}};
  dsl::SymbolTable symbols_{{}, warnings_};

 public:
  const dsl::Variable& x = symbols_.create_variable("x", symbols_.types.find_type("int"), {});
  const dsl::Variable& y = symbols_.create_variable("y", symbols_.types.find_type("int"), {});

 private:
  dsl::Scope scope_{{"x", Expr::from_variable(x)}, {"y", Expr::from_variable(y)}};
};

}  // namespace

TEST_CASE_METHOD(CodeFixture, "literals have the values that they have in C#") {
  const auto [text, expected] = GENERATE(table<std::string, Value>({
      {"0x1F", Value::make_integer(31)},
      {"0b101", Value::make_integer(5)},
      {"1_000UL", Value::make_integer(1000)},
      {"18446744073709551615", Value::make_integer(UINT64_MAX)},
      {"1.5e3", Value::make_real(1500)},
      {"0.1f", Value::make_real(0.1F)},
      {R"("a\t\x41\"")", Value::make_string("a\tA\"")},
      {R"("\u00e9\uD83D\uDE00")", Value::make_string("é😀")},
      {"@\"a\\\"\"\r\nb\"", Value::make_string("a\\\"\nb")},
      {R"('\n')", Value{.kind = Value::Kind::Char, .number = 10}},
      {"short.MinValue", Value::make_integer(-32768)},
      {"null", Value::make_null()},
  }));
  INFO(text);
  CHECK(dsl::evaluate_expression(resolve_value(text)) == expected);
}

TEST_CASE_METHOD(CodeFixture, "operators and methods follow C#") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"1 + 2 * 3", "7"},
      {"10 - 4 - 3", "3"},
      {"1 << 2 + 1", "8"},
      {"1 | 2 ^ 3 & 1", "3"},
      {"1 < 2 == 2 < 3", "true"},
      {"true || false && false", "true"},
      {"2 <= 2 && !(2 < 2)", "true"},
      {"null ?? 1 + 1", "2"},
      {"-7 / 2", "-3"},
      {"-7 % 2", "-1"},
      {"1 / 2.0", "0.5"},
      {"1 == 1.0", "true"},
      {"null < 1 || null >= 1", "false"},
      {"(byte)257", "1"},
      {"(sbyte)200", "-56"},
      {"(int)-2.9", "-2"},
      {R"("a" + 1 + 'b')", R"("a1b")"},
      {"Math.Max(2, Math.Abs(-3))", "3"},
      {"Set{3, 1, 3}.Count", "2"},
      {"[5, 6].Add(7)[2]", "7"},
      {"Map{1 -> 2}.Override(1, 3)[1]", "3"},
      {"Set{1, 2}.Remove(1).Contains(1)", "false"},
  }));
  INFO(text);
  CHECK(evaluate_to_text(text) == expected);
}

TEST_CASE_METHOD(CodeFixture, "an unbound variable makes a result unknown, unless the other operand decides it") {
  const auto [text, expected] = GENERATE(table<std::string, std::optional<bool>>({
      {"x > 0", std::nullopt},
      {"x > 0 && true", std::nullopt},
      {"x > 0 && false", false},
      {"true || x > 0", true},
      {"false && 1 / 0 == 0", false},
      {"x > 0 && 1 / 0 == 0", std::nullopt},
  }));
  INFO(text);
  CHECK(dsl::evaluate_condition(resolve_value(text)) == expected);
}

TEST_CASE_METHOD(CodeFixture, "an invalid expression is an error at the offending part") {
  const auto [text, offset, message] = GENERATE(table<std::string, std::size_t, std::string>({
      {"1 + 2 / 0", 4, "this divides by zero"},
      {"4294967296 * 4294967296", 0, "the result does not fit in 64 bits"},
      {"1 + 18446744073709551616", 4, "this number does not fit in 64 bits"},
      {"12abc", 0, "this is not a number"},
      {"'ab'", 0, "a character is one byte"},
      {R"("\q")", 0, R"('\q' is not an escape)"},
      {"1 - true", 0, "'-' does not apply to 1 and true"},
      {"x + z", 4, "no variable, field or constant is named 'z'"},
      {"[1][1]", 0, "[1] has no item at 1"},
  }));
  INFO(text);
  const Diagnostic diagnostic = unit::catch_diagnostic([&] { evaluate_to_text(text); });
  CHECK(diagnostic.message == message);
  REQUIRE(diagnostic.range.has_value());
  CHECK(diagnostic.range->column == std::string_view("(. ").size() + offset + 1);
}

TEST_CASE_METHOD(CodeFixture, "reducing by some variables and then evaluating equals evaluating by all") {
  std::mt19937 random(GENERATE(1U, 2U));
  const auto choose = [&](std::initializer_list<const char*> texts) {
    return std::string(texts.begin()[random() % texts.size()]);
  };
  const auto generate_number = [&] {
    return choose({"x", "y", "1", "2"}) + choose({" + ", " - ", " * "}) + choose({"x", "y", "1"});
  };
  const auto generate_comparison = [&] {
    return generate_number() + choose({" < ", " == ", " >= "}) + generate_number();
  };
  for (int round = 0; round < 100; ++round) {
    const std::string text = generate_comparison() + choose({" && ", " || "}) + generate_comparison() + " ? " +
                             generate_number() + " : " + generate_number();
    INFO(text);
    const Expr expr = resolve_value(text);
    const dsl::Bindings all_values = bind_variables(round % 3, round / 3 % 3);
    dsl::Bindings y_value = all_values;
    const dsl::Bindings x_value = y_value.extract({&x});
    const Value expected = dsl::evaluate_expression(expr, {&all_values});
    REQUIRE(expected.is(Value::Kind::Int));
    REQUIRE(dsl::evaluate_expression(dsl::reduce_expression(expr, {&x_value}), {&y_value}) == expected);
  }
}

TEST_CASE_METHOD(CodeFixture, "a pattern binds its variables consistently") {
  const auto match_value = [&](const std::string& pattern, const std::string& value) -> std::optional<dsl::Bindings> {
    dsl::Bindings bindings;
    if (!dsl::match_pattern(resolve_pattern(pattern), dsl::evaluate_expression(resolve_value(value)), bindings))
      return {};
    return bindings;
  };
  CHECK(match_value("[x, y]", "[1, 2]") == bind_variables(1, 2));
  CHECK(!match_value("[x, x]", "[1, 2]"));
  CHECK(!match_value("x", R"("text")"));
  CHECK(match_value("{1..3, 7}", "3") == dsl::Bindings());
  CHECK(!match_value("{1..3, 7}", "4"));
  // The first alternative binds x to 1 before it fails, and that binding must not survive.
  CHECK(match_value("{[x, 9], [y, x]}", "[1, 2]") == bind_variables(2, 1));
}

TEST_CASE_METHOD(CodeFixture, "a block substitutes its locals, and turns branches into guards") {
  const dsl::StatementList statements =
      resolve_block("int limit = 1; if (x > 0) limit += x; if (x < 3) Condition.IsTrue(y == limit);");
  REQUIRE(statements.size() == 1);
  for (int x_value = -1; x_value < 5; ++x_value) {
    for (int y_value = 0; y_value < 5; ++y_value) {
      const dsl::Bindings values = bind_variables(x_value, y_value);
      const bool expected = x_value >= 3 || y_value == 1 + std::max(x_value, 0);
      CHECK(dsl::evaluate_condition(statements[0].to_condition(), {&values}) == expected);
    }
  }
}

TEST_CASE_METHOD(CodeFixture, "a collection that depends on a variable becomes a domain once the variable is bound") {
  const dsl::StatementList statements = resolve_block("Condition.In(y, new Set<int>(x, 5));");
  REQUIRE(statements[0].operands[1].is(Expr::Op::ElementOf));
  for (const int y_value : {3, 4, 5}) {
    const dsl::Bindings values = bind_variables(3, y_value);
    CHECK(dsl::evaluate_condition(statements[0].to_condition(), {&values}) == (y_value != 4));
  }
}

TEST_CASE_METHOD(CodeFixture, "two probabilities in a block are drawn independently, and only with a seed") {
  const dsl::StatementList statements =
      resolve_block("Condition.IsTrue(Probability.IsTrue(0.5)); Condition.IsTrue(Probability.IsTrue(0.5));");
  CHECK(!dsl::evaluate_condition(statements[0].to_condition()).has_value());
  std::set<std::pair<bool, bool>> draws;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const dsl::StatementList reduced = dsl::reduce_statements(statements, {.seed = seed});
    draws.emplace(dsl::evaluate_condition(reduced[0].to_condition()).value(),
                  dsl::evaluate_condition(reduced[1].to_condition()).value());
  }
  CHECK(draws.size() == 4);
}

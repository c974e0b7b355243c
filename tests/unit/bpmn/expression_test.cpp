#include "bpmn/expression/expression.hpp"

#include <catch2/catch.hpp>

namespace cordon::bpmn {
namespace {

Expression parse_tree(const std::string& text, ExpressionLanguage language = ExpressionLanguage::Feel) {
  return parse_expression(text, language).tree;
}

/// Formats `tree` as an S-expression. JUEL's boolean coercions are omitted.
std::string format_tree(const Expression& tree) {
  if (tree.is(Expression::Kind::Literal)) return tree.value.dump();
  if (tree.is(Expression::Kind::Name)) return '<' + tree.name + '>';
  if (tree.is_call_to("truth")) return format_tree(tree.operands[0]);
  std::string text = '(' + tree.name;
  if (tree.is(Expression::Kind::If)) text = "(if";
  if (tree.is(Expression::Kind::Filter)) text = "(filter";
  if (tree.is(Expression::Kind::Member)) text = "(." + tree.name;
  for (const Expression& operand : tree.operands) text += ' ' + format_tree(operand);
  return text + ')';
}

VariableValue evaluate_text(const std::string& text, const VariableValue& variables = VariableValue::object()) {
  const auto find_variable = [&](const std::string& name) {
    return variables.contains(name) ? &variables[name] : nullptr;
  };
  return normalize_value(evaluate_expression(parse_tree(text), {find_variable}));
}

TEST_CASE("FEEL and JUEL parse with their precedence and associativity") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"= a or b and c", "(or <a> (and <b> <c>))"},
      {"= 1 - 2 - 3", "(- (- 1 2) 3)"},
      {"= 1 + 2 * 3 ** 4 < 5", "(< (+ 1 (* 2 (** 3 4))) 5)"},
      {"= (1 + 2) * -a.b", "(* (+ 1 2) (* (.b <a>) -1))"},
      {"= order total > 1 and android", "(and (> <order total> 1) <android>)"},
      {"= n between 1 and 2 and b", "(and (and (>= <n> 1) (<= <n> 2)) <b>)"},
      {"= n in ]1..5]", "(and (> <n> 1) (<= <n> 5))"},
      {"= n in [1..m[", "(and (>= <n> 1) (< <n> <m>))"},
      {"= xs[1].b /* comment */", "(.b (filter <xs> 1))"},
      {"= if a then 1 else 2 + 3", "(if <a> 1 (+ 2 3))"},
      {"${a || b && !c}", "(or <a> (and <b> (not <c>)))"},
      {"${a eq b lt 1 + 2 mod 3}", "(= <a> (< <b> (+ 1 (% 2 3))))"},
      {"${a ? 1 : b ? 2 : 3}", "(if <a> 1 (if <b> 2 3))"},
      {"#{a['b'].prop('c').numberValue()}", "(.c (.b <a>))"},
      {"${execution.hasVariable('x')}", "(is defined <x>)"},
  }));
  CAPTURE(text);
  CHECK(format_tree(parse_tree(text)) == expected);
}

TEST_CASE("the default language applies only to text without a marker") {
  CHECK(format_tree(parse_tree("a + 1", ExpressionLanguage::Text)) == R"("a + 1")");
  CHECK(format_tree(parse_tree("= a + 1", ExpressionLanguage::Text)) == "(+ <a> 1)");
  CHECK(format_tree(parse_tree("bpmn:getDataObject('a') = 'x'", ExpressionLanguage::XPath)) == R"((= <a> "x"))");
  CHECK(parse_tree("1", ExpressionLanguage::Other).is(Expression::Kind::Unsupported));
}

TEST_CASE("a syntax error or an exceeded limit gives an unsupported tree, which throws when evaluated") {
  std::string long_sum = "= 1";
  for (int i = 0; i < 1500; ++i) long_sum += "+1";
  const std::string deep_nesting = "= " + std::string(100, '(') + '1' + std::string(100, ')');
  for (const std::string& text :
       std::vector<std::string>{"= 1 +", "= (1", "= a == 1", "= \"open", "= not a", "= mystery(1)", "= count(1, 2)",
                                "= size([])", "${a", "${a ? 1}", "${bean.run()}", long_sum, deep_nesting}) {
    CAPTURE(text.substr(0, 40));
    CHECK(parse_tree(text).is(Expression::Kind::Unsupported));
    CHECK_THROWS_AS(evaluate_text(text), UnsupportedError);
  }
}

TEST_CASE("FEEL gives null where JUEL coerces or raises an incident") {
  CHECK(evaluate_text("= missing").is_null());
  CHECK_THROWS_AS(evaluate_text("${missing}"), IncidentError);
  CHECK(evaluate_text(R"(= 1 + "2")").is_null());
  CHECK(evaluate_text("${1 + '2'}") == 3);
  CHECK_THROWS_AS(evaluate_text("${1 + 'x'}"), IncidentError);
  const VariableValue variables{{"xs", {10, 20}}};
  CHECK(evaluate_text("= xs[1]", variables) == 10);
  CHECK(evaluate_text("${xs[1]}", variables) == 20);
}

TEST_CASE("built-in functions compute their values") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {R"(= string join(["a", null, "b"], "-"))", R"("a-b")"},
      {"${1} of ${'a\\'b'}", R"("1 of a'b")"},
      {R"(= [substring before("a-b", "-"), substring after("a-b", "-")])", R"(["a","b"])"},
      {"= append([1], 2, [3])", "[1,2,[3]]"},
      {"= distinct values(flatten([1, [2, [1]]]))", "[1,2]"},
      {R"(= context merge(context put({a: 1}, "b", 2), {a: 3}))", R"({"a":3,"b":2})"},
      {"= decimal(1.256, 2)", "1.26"},
  }));
  CAPTURE(text);
  CHECK(evaluate_text(text).dump() == expected);
}

}  // namespace
}  // namespace cordon::bpmn

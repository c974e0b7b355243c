// This is a recursive-descent parser for FEEL. It lowers `between`, `in` and ranges to comparisons.

#include <fmt/format.h>

#include "bpmn/expression/builtin_functions.hpp"
#include "bpmn/expression/iso8601.hpp"
#include "bpmn/expression/scanner.hpp"

namespace cordon::bpmn {
namespace {

using ExpressionKind = Expression::Kind;

class FeelParser : Scanner {
 public:
  FeelParser(std::string_view text, bool is_xpath) : Scanner(text, false), quotes_(is_xpath ? "\"'" : "\"") {}

  Expression parse_all() {
    Expression result = parse_disjunction();
    if (!is_at_end()) throw_syntax_error();
    return result;
  }

 private:
  Expression parse_disjunction() {
    return parse_binary_chain({"or"}, [&] { return parse_binary_chain({"and"}, [&] { return parse_comparison(); }); });
  }

  Expression parse_binary_chain(std::initializer_list<std::string_view> operator_tokens,
                                std::function_ref<Expression()> parse_operand) {
    Expression left = parse_operand();
    for (std::string operator_token; !(operator_token = consume_any_token(operator_tokens)).empty();)
      left = make_call(operator_token, std::move(left), parse_operand());
    return left;
  }

  Expression parse_comparison() {
    Expression left = parse_sum();
    if (std::string operator_token = consume_any_token({"=", "!=", "<=", ">=", "<", ">"}); !operator_token.empty())
      return make_call(operator_token, std::move(left), parse_sum());
    if (consume_token("in")) return parse_unary_test(left);
    if (!consume_token("between")) return left;
    Expression lower_bound_test = make_call(">=", copy_expression(left), parse_sum());
    expect_token("and");
    return make_call("and", std::move(lower_bound_test), make_call("<=", std::move(left), parse_sum()));
  }

  /// Parses the test that follows `in`, applied to `subject`.
  Expression parse_unary_test(const Expression& subject) {
    const DepthGuard depth_guard(*this);
    if (std::string operator_token = consume_any_token({"<=", ">=", "<", ">"}); !operator_token.empty())
      return make_call(operator_token, copy_expression(subject), parse_sum());
    const std::string opening_bracket = consume_any_token({"[", "(", "]"});
    if (opening_bracket.empty()) return make_call("in", copy_expression(subject), parse_sum());
    if (opening_bracket == "[" && consume_token("]")) return make_node(ExpressionKind::Literal, "", {}, false);
    Expression tests = parse_unary_test(subject);
    if (tests.is_call_to("in") && consume_token("..")) {
      tests.name = opening_bracket == "[" ? ">=" : ">";
      is_in_range_ = true;
      Expression upper_bound = parse_sum();
      is_in_range_ = false;
      const std::string closing_bracket = consume_any_token({"]", ")", "["});
      if (closing_bracket.empty()) throw_syntax_error();
      return make_call(
          "and", std::move(tests),
          make_call(closing_bracket == "]" ? "<=" : "<", copy_expression(subject), std::move(upper_bound)));
    }
    while (consume_token(",")) tests = make_call("or", std::move(tests), parse_unary_test(subject));
    expect_token(opening_bracket == "[" ? "]" : ")");
    // A comparison with an item of another type gives null, which must count as false.
    return make_call("=", std::move(tests), make_node(ExpressionKind::Literal, "", {}, true));
  }

  Expression parse_sum() {
    return parse_binary_chain({"+", "-"}, [&] {
      return parse_binary_chain({"*", "/"},
                                [&] { return parse_binary_chain({"**"}, [&] { return parse_negation(); }); });
    });
  }

  Expression parse_negation() {
    const DepthGuard depth_guard(*this);
    if (consume_token("-")) return make_call("*", parse_negation(), make_node(ExpressionKind::Literal, "", {}, -1));
    Expression result = parse_primary();
    while (true) {
      if (!peek_token("..") && consume_token(".")) {
        result = make_unary_node(ExpressionKind::Member, parse_name(), std::move(result));
      } else if (!is_in_range_ && consume_token("[")) {
        result = make_unary_node(ExpressionKind::Filter, "", std::move(result));
        result.operands.push_back(parse_disjunction());
        expect_token("]");
      } else {
        return result;
      }
    }
  }

  Expression make_unary_node(ExpressionKind kind, std::string text, Expression operand) {
    Expression result = make_call(std::move(text), std::move(operand));
    result.kind = kind;
    return result;
  }

  /// Parses a name, which may contain spaces.
  std::string parse_name() {
    if (consume_token("`")) {
      const std::size_t end = remaining.find('`');
      if (end == std::string_view::npos) throw_syntax_error();
      return std::string(std::exchange(remaining, remaining.substr(end + 1)).substr(0, end));
    }
    if (std::string builtin_name = consume_any_token({"date and time", "get or else", "years and months duration"});
        !builtin_name.empty())
      return builtin_name;
    const std::set<std::string_view> keywords{"",     "and",  "or",     "in",        "between",
                                              "then", "else", "return", "satisfies", "instance"};
    std::string full_name = consume_identifier();
    while (!keywords.contains(peek_identifier())) full_name += ' ' + consume_identifier();
    return full_name;
  }

  std::vector<Expression> parse_list(std::string_view closing_bracket) {
    std::vector<Expression> items;
    while (!consume_token(closing_bracket)) {
      if (!items.empty()) expect_token(",");
      items.push_back(parse_disjunction());
    }
    return items;
  }

  Expression parse_context() {
    Expression result = make_node(ExpressionKind::Context, "", {}, VariableValue::array());
    while (!consume_token("}")) {
      if (!result.operands.empty()) expect_token(",");
      result.value.push_back(peek_token("\"") ? parse_literal(quotes_)->value : VariableValue(parse_name()));
      expect_token(":");
      result.operands.push_back(parse_disjunction());
    }
    return result;
  }

  Expression parse_loop(const std::string& keyword) {
    const DepthGuard depth_guard(*this);
    std::string item = parse_name();
    expect_token("in");
    Expression result = make_unary_node(ExpressionKind::Loop, std::move(item), parse_disjunction());
    result.value = keyword;
    const bool has_more = keyword != "for" && consume_token(",");
    if (!has_more) expect_token(keyword == "for" ? "return" : "satisfies");
    result.operands.push_back(has_more ? parse_loop(keyword) : parse_disjunction());
    return result;
  }

  Expression parse_if() {
    Expression result = make_unary_node(ExpressionKind::If, "", parse_disjunction());
    for (const char* keyword : {"then", "else"}) {
      expect_token(keyword);
      result.operands.push_back(parse_disjunction());
    }
    return result;
  }

  Expression parse_primary() {
    if (std::optional<Expression> value = parse_literal(quotes_)) return *std::move(value);
    if (consume_token("(")) {
      Expression inner = parse_disjunction();
      expect_token(")");
      return inner;
    }
    if (consume_token("[")) return make_node(ExpressionKind::List, "", parse_list("]"));
    if (consume_token("{")) return parse_context();
    if (consume_token("if")) return parse_if();
    if (const std::string keyword = consume_any_token({"some", "every", "for"}); !keyword.empty())
      return parse_loop(keyword);
    if (consume_token("@") && peek_token("\"")) {
      Expression text = *parse_literal(quotes_);
      const std::string literal_text = text.value;
      if (parse_duration(literal_text)) return make_call("duration", std::move(text));
      return make_call(literal_text.size() > 10 ? "date and time" : "date", std::move(text));
    }
    if (quotes_.size() > 1 && consume_token("bpmn:getDataObject(")) {
      const std::optional<Expression> object = parse_literal(quotes_);
      if (!object || !object->value.is_string() || !consume_token(")")) throw_syntax_error();
      return make_node(ExpressionKind::Name, object->value, {});
    }
    std::string identifier = parse_name();
    if (identifier.starts_with("not ")) throw UnsupportedError("FEEL writes 'not' with brackets, as in not(approved)");
    if (!consume_token("(")) return make_node(ExpressionKind::Name, std::move(identifier), {});
    std::vector<Expression> arguments = parse_list(")");
    // The four names below are built in only for the JUEL parser.
    if (!is_builtin_function(identifier, arguments.size()) ||
        std::set<std::string_view>{"truth", "empty", "size", "holds"}.contains(identifier))
      throw UnsupportedError(
          fmt::format("Cordon has no function '{}' of {} argument(s)", identifier, arguments.size()));
    return make_call(std::move(identifier), std::move(arguments));
  }

  std::string_view quotes_;
  bool is_in_range_ = false;  ///< A '[' then closes the range, and does not start a filter.
};

}  // namespace

Expression parse_feel(std::string_view text, bool is_xpath) { return FeelParser(text, is_xpath).parse_all(); }

}  // namespace cordon::bpmn

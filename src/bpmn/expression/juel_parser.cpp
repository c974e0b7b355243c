// This is a recursive-descent parser for JUEL. It supports the methods of strings, lists, Spin's JSON and `execution`
// that conditions commonly call.

#include <fmt/format.h>

#include "bpmn/expression/builtin_functions.hpp"
#include "bpmn/expression/scanner.hpp"

namespace cordon::bpmn {
namespace {

using ExpressionKind = Expression::Kind;

const std::map<std::string, std::string> juel_operator_names{{"||", "or"}, {"&&", "and"}, {"==", "="}, {"eq", "="},
                                                             {"ne", "!="}, {"lt", "<"},   {"gt", ">"}, {"le", "<="},
                                                             {"ge", ">="}, {"div", "/"},  {"mod", "%"}};
const std::map<std::string, std::string> juel_method_functions{{"size", "size"},
                                                               {"length", "string length"},
                                                               {"isEmpty", "empty"},
                                                               {"contains", "holds"},
                                                               {"startsWith", "starts with"},
                                                               {"endsWith", "ends with"},
                                                               {"toLowerCase", "lower case"},
                                                               {"toUpperCase", "upper case"},
                                                               {"trim", "trim"},
                                                               {"toString", "string"}};
/// These methods and properties of Spin return the value inside a wrapper.
const std::set<std::string> spin_unwrap_methods{"numberValue", "stringValue", "boolValue", "booleanValue", "intValue"};

class JuelParser : Scanner {
 public:
  explicit JuelParser(std::string_view text) : Scanner(text, true) {}

  Expression parse_all() {
    std::vector<Expression> parts;
    while (!remaining.empty()) {
      const std::size_t open_offset = std::min({remaining.find("${"), remaining.find("#{"), remaining.size()});
      if (open_offset > 0)
        parts.push_back(make_node(ExpressionKind::Literal, "", {}, std::string(remaining.substr(0, open_offset))));
      if (open_offset == remaining.size()) break;
      remaining.remove_prefix(open_offset + 2);
      parts.push_back(parse_conditional());
      expect_token("}");
    }
    if (parts.size() == 1) return std::move(parts.front());
    for (Expression& part : parts) part = make_call("string", std::move(part));
    return make_call("string join", make_node(ExpressionKind::List, "", std::move(parts)));
  }

 private:
  Expression make_boolean_coercion(Expression operand) { return make_call("truth", std::move(operand)); }

  Expression parse_conditional() {
    const DepthGuard depth_guard(*this);
    Expression condition = parse_binary(0);
    if (!consume_token("?")) return condition;
    Expression result = make_call("", make_boolean_coercion(std::move(condition)), parse_conditional());
    expect_token(":");
    result.operands.push_back(parse_conditional());
    result.kind = ExpressionKind::If;
    return result;
  }

  std::string consume_operator(int precedence) {
    switch (precedence) {
      case 0: return consume_any_token({"||", "or"});
      case 1: return consume_any_token({"&&", "and"});
      case 2: return consume_any_token({"==", "!=", "eq", "ne"});
      case 3: return consume_any_token({"<=", ">=", "<", ">", "le", "ge", "lt", "gt"});
      case 4: return consume_any_token({"+", "-"});
      default: return consume_any_token({"*", "/", "%", "div", "mod"});
    }
  }

  Expression parse_binary(int precedence) {
    constexpr int precedence_count = 6;
    if (precedence == precedence_count) return parse_unary();
    Expression left = parse_binary(precedence + 1);
    for (std::string operator_token; !(operator_token = consume_operator(precedence)).empty();) {
      if (juel_operator_names.contains(operator_token)) operator_token = juel_operator_names.at(operator_token);
      Expression right = parse_binary(precedence + 1);
      left = precedence < 2 ? make_call(operator_token, make_boolean_coercion(std::move(left)),
                                        make_boolean_coercion(std::move(right)))
                            : make_call(operator_token, std::move(left), std::move(right));
    }
    return left;
  }

  Expression parse_unary() {
    const DepthGuard depth_guard(*this);
    if (!consume_any_token({"!", "not"}).empty()) return make_call("not", make_boolean_coercion(parse_unary()));
    if (consume_token("empty")) return make_call("empty", parse_unary());
    if (consume_token("-")) return make_call("*", parse_unary(), make_node(ExpressionKind::Literal, "", {}, -1));
    Expression result = parse_primary();
    while (true) {
      if (consume_token(".")) {
        std::string name = consume_identifier();
        result = consume_token("(") ? parse_method_call(std::move(result), name)
                                    : make_member_access(std::move(result), name);
      } else if (consume_token("[")) {
        result = make_index_access(std::move(result), parse_conditional());
        expect_token("]");
      } else {
        return result;
      }
    }
  }

  Expression make_member_access(Expression object, const std::string& name) {
    if (spin_unwrap_methods.contains(name)) return object;
    Expression result = make_call(name, std::move(object));
    result.kind = ExpressionKind::Member;
    return result;
  }

  Expression make_index_access(Expression object, Expression index) {
    if (index.is(ExpressionKind::Literal) && index.value.is_string())
      return make_member_access(std::move(object), index.value);
    Expression result = make_call("", std::move(object), std::move(index));
    result.kind = ExpressionKind::Filter;
    return result;
  }

  Expression parse_method_call(Expression object, const std::string& name) {
    std::vector<Expression> arguments;
    while (!consume_token(")")) {
      if (!arguments.empty()) expect_token(",");
      arguments.push_back(parse_conditional());
    }
    const bool has_one_argument = arguments.size() == 1;
    const bool is_on_execution = object.is(ExpressionKind::Name) && object.name == "execution";
    if (is_on_execution && has_one_argument && arguments[0].is(ExpressionKind::Literal) &&
        arguments[0].value.is_string()) {
      Expression variable{ExpressionKind::Name, arguments[0].value};  // Without `is_juel`, a missing variable is null.
      if (name == "getVariable") return variable;
      if (name == "hasVariable") return make_call("is defined", std::move(variable));
    }
    if (arguments.empty() && (spin_unwrap_methods.contains(name) || name == "value" || name == "elements"))
      return object;
    if (has_one_argument && (name == "prop" || name == "get"))
      return make_index_access(std::move(object), std::move(arguments[0]));
    if (has_one_argument && name == "equals") return make_call("=", std::move(object), std::move(arguments[0]));
    if (has_one_argument && name == "equalsIgnoreCase")
      return make_call("=", make_call("lower case", std::move(object)),
                       make_call("lower case", std::move(arguments[0])));
    arguments.insert(arguments.begin(), std::move(object));
    if (!juel_method_functions.contains(name) || !is_builtin_function(juel_method_functions.at(name), arguments.size()))
      throw UnsupportedError(fmt::format("it calls the Java method '{}'", name));
    return make_call(juel_method_functions.at(name), std::move(arguments));
  }

  Expression parse_primary() {
    if (std::optional<Expression> value = parse_literal("\"'")) return *std::move(value);
    if (consume_any_token({"(", "S(", "JSON("}).empty())
      return make_node(ExpressionKind::Name, consume_identifier(), {});
    Expression inner = parse_conditional();
    expect_token(")");
    return inner;
  }
};

}  // namespace

Expression parse_juel(std::string_view text) { return JuelParser(text).parse_all(); }

}  // namespace cordon::bpmn

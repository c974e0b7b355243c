#include "formats/cpp/symbolic_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/adapter_config.hpp"
#include "formats/cpp/value_code.hpp"
#include "support/text.hpp"
#include "value/types.hpp"

namespace cordon::formats {
namespace {

class EqualityWriter {
 public:
  explicit EqualityWriter(std::optional<double> tolerance) : tolerance_(tolerance) {}

  std::string format_lambda(const Type& type) {
    const std::string actual = fmt::format("actual{}", enclosing_types_.size());
    const std::string expected = fmt::format("expected{}", enclosing_types_.size());
    return fmt::format("[]([[maybe_unused]] const auto& {}, [[maybe_unused]] const auto& {}) {{ return {}; }}", actual,
                       expected, format_comparison(actual, expected, type));
  }

 private:
  std::string format_comparison(const std::string& actual, const std::string& expected, const Type& type) {
    // A recursive type needs its own ==.
    if (std::ranges::contains(enclosing_types_, &type)) return actual + " == " + expected;
    enclosing_types_.push_back(&type);
    const std::string code = format_by_kind(actual, expected, type);
    enclosing_types_.pop_back();
    return code;
  }

  std::string format_by_kind(const std::string& actual, const std::string& expected, const Type& type) {
    using enum Type::Kind;
    switch (type.kind) {
      case Real:
        return fmt::format("{} == (CordonNear{{static_cast<long double>({}), {}}})", actual, expected,
                           conformance::get_tolerance({.kind = Value::Kind::Real, .type = &type}, tolerance_));
      case Array:
      case Sequence:
      case Set:
      case Map:
        return fmt::format("std::{0}({1}.begin(), {1}.end(), {2}.begin(), {2}.end(), {3})",
                           type.kind == Set || type.kind == Map ? "is_permutation" : "equal", actual, expected,
                           format_lambda(*type.members[0].type));
      case Optional:
        return fmt::format("({0}.has_value() && {1}.has_value() ? {2} : {0}.has_value() == {1}.has_value())", actual,
                           expected,
                           format_comparison("(*" + actual + ')', "(*" + expected + ')', *type.members[0].type));
      case Variant:
        return fmt::format("{}.index() == {}.index() && {}", actual, expected, format_members(actual, expected, type));
      case Tuple:
      case Struct: return format_members(actual, expected, type);
      default: return actual + " == " + expected;
    }
  }

  std::string format_members(const std::string& actual, const std::string& expected, const Type& type) {
    std::vector<std::string> conditions;
    for (std::size_t index = 0; index < type.members.size(); ++index) {
      const auto format_member = [&](const std::string& owner) {
        return type.kind == Type::Kind::Struct ? owner + '.' + to_cpp_identifier(type.members[index].name)
                                               : fmt::format("std::get<{}>({})", index, owner);
      };
      const std::string condition =
          format_comparison(format_member(actual), format_member(expected), *type.members[index].type);
      conditions.push_back(type.kind == Type::Kind::Variant
                               ? fmt::format("({}.index() != {} || ({}))", actual, index, condition)
                               : condition);
    }
    return conditions.empty() ? "true" : join_strings(conditions, " && ");
  }

  std::optional<double> tolerance_;
  std::vector<const Type*> enclosing_types_;
};

}  // namespace

std::string format_conversion(const std::string& path, const Type& type) {
  using enum Type::Kind;
  const std::string name = get_cpp_type_name(type);
  if (std::ranges::contains(std::array{Bool, Char, Integer, Real, String}, type.kind))
    return fmt::format("cordon::Token::of({}).as<{}>()", path, name);
  return fmt::format("static_cast<const {}&>({})", name, path);
}

std::string format_equality_function(const Type& type, std::optional<double> tolerance) {
  using enum Type::Kind;
  if (std::ranges::contains(std::array{Bool, Char, Integer, Enum, String, Bits}, type.kind)) return {};
  return EqualityWriter(tolerance).format_lambda(type);
}

}  // namespace cordon::formats

#pragma once

// The grammar of Cord's tokens, and the PEGTL rules that build SyntaxNodes.

#include <tao/pegtl.hpp>

#include "dsl/syntax.hpp"

namespace cordon::dsl::grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace): a grammar is written in PEGTL's rules
using Kind = SyntaxNode::Kind;

/// Selects the range and the form of the message for a syntax error.
enum class ErrorStyle : std::uint8_t {
  /// The error is at the next token, and quotes it.
  UnexpectedToken,
  /// The same, except that after a line break the error is at the end of the previous token.
  MissingTerminator,
  /// The error is at the start of a comment or literal that has no end.
  Unterminated,
};

/// Describes what the grammar requires at a position where it no longer backtracks.
struct Expectation {
  std::string_view description;
  ErrorStyle style;
  std::string_view keywords;  ///< These comma-separated keywords are suggested for a mistyped token.
};

/// The parser's state. `nodes` is a stack of the finished nodes that have no parent yet.
struct TreeBuilder {
  const Source& source;
  std::vector<SyntaxNode> nodes = {};
  const char* token_end = source.text.data();  ///< The last token ends here, before its trivia.
  unsigned depth = 0;

  /// Replaces the nodes from `first_child_index` on by one parent, whose text starts at `begin`.
  void reduce_nodes(Kind kind, const char* begin, std::size_t first_child_index);
  /// Increments `depth`, and throws an Error past the limit.
  void enter_nested_rule(const char* cursor);
  [[noreturn]] void throw_expected(const char* cursor, const Expectation& expectation) const;
};

/// Discards the nodes of a rule that fails, or that is only a lookahead.
template <class Rule>
struct BacktrackingControl : normal<Rule> {
  template <apply_mode A, rewind_mode M, template <class...> class Action, template <class...> class Control>
  static bool match(auto& in, TreeBuilder& builder) {
    const std::size_t node_count = builder.nodes.size();
    const char* const token_end = builder.token_end;
    const bool is_matched = tao::pegtl::match<Rule, A, M, Action, Control>(in, builder);
    if (!is_matched || A == apply_mode::nothing) {
      while (builder.nodes.size() > node_count) builder.nodes.pop_back();
      builder.token_end = token_end;
    }
    return is_matched;
  }
};

/// Matches `Rule` inside `Derived::wrap_match`.
template <class Derived, class Rule>
struct wrapper {
  using rule_t = wrapper;
  using subs_t = type_list<Rule>;

  template <apply_mode A, rewind_mode, template <class...> class Action, template <class...> class Control>
  static bool match(auto& in, TreeBuilder& builder) {
    return Derived::wrap_match(in, builder, [&] {
      return Control<Rule>::template match<A, rewind_mode::required, Action, Control>(in, builder);
    });
  }
};

/// Makes a node of kind `K` if the rules give at least `MinChildCount` children. An operator's rule thus adds no node
/// around a lone operand.
template <Kind K, std::size_t MinChildCount, class... Rule>
struct node_rule : wrapper<node_rule<K, MinChildCount, Rule...>, seq<Rule...>> {
  static bool wrap_match(auto& in, TreeBuilder& builder, auto match_inner) {
    const char* const begin = in.current();
    const std::size_t first = builder.nodes.size();
    if (!match_inner()) return false;
    if (builder.nodes.size() >= first + MinChildCount) builder.reduce_nodes(K, begin, first);
    return true;
  }
};
template <Kind K, class... Rule>
using node = node_rule<K, 0, Rule...>;
template <Kind K, class... Rule>
using operation = node_rule<K, 2, Rule...>;

template <std::size_t Size>
struct StringLiteral {
  // NOLINTNEXTLINE(google-explicit-constructor, modernize-avoid-c-arrays): it stands for a string literal
  constexpr StringLiteral(const char (&literal)[Size]) : characters(std::to_array(literal)) {}
  std::array<char, Size> characters;
};

/// Matches `Rule`, or else throws a syntax error. The first three parameters form its Expectation.
template <StringLiteral Description, ErrorStyle Style, StringLiteral Keywords, class Rule>
struct expect_rule : wrapper<expect_rule<Description, Style, Keywords, Rule>, Rule> {
  static bool wrap_match(auto& in, TreeBuilder& builder, auto match_inner) {
    if (!match_inner())
      builder.throw_expected(in.current(), {Description.characters.data(), Style, Keywords.characters.data()});
    return true;
  }
};
template <StringLiteral Description, class Rule>
using expect = expect_rule<Description, ErrorStyle::UnexpectedToken, "", Rule>;
template <StringLiteral Description, StringLiteral Keywords, class Rule>
using expect_keyword = expect_rule<Description, ErrorStyle::UnexpectedToken, Keywords, Rule>;
template <StringLiteral Description, class Rule>
using expect_terminator = expect_rule<Description, ErrorStyle::MissingTerminator, "", Rule>;
template <StringLiteral Description, class Rule>
using expect_closed = expect_rule<Description, ErrorStyle::Unterminated, "", Rule>;

/// Limits the depth of recursion. Every cycle in the grammar must pass through this rule.
template <class... Rule>
struct nested : wrapper<nested<Rule...>, seq<Rule...>> {
  static bool wrap_match(auto& in, TreeBuilder& builder, auto match_inner) {
    builder.enter_nested_rule(in.current());
    const bool is_matched = match_inner();
    --builder.depth;
    return is_matched;
  }
};

template <StringLiteral Characters, std::size_t... I>
auto make_string_rule(std::index_sequence<I...>) -> string<Characters.characters[I]...>;
template <StringLiteral Characters>
using exact_text = decltype(make_string_rule<Characters>(std::make_index_sequence<Characters.characters.size() - 1>()));

struct closed_comment : seq<exact_text<"/*">, until<exact_text<"*/">>> {};
struct comment : sor<seq<sor<two<'/'>, exact_text<"#region">, exact_text<"#endregion">>, star<not_one<'\r', '\n'>>>,
                     seq<at<exact_text<"/*">>, expect_closed<"'*/' to close this comment", closed_comment>>> {};
/// Matches byte-order marks, and the Unicode spaces that are common in pasted text.
struct unicode_space
    : utf8::ranges<0xA0, 0xA0, 0x2000, 0x200B, 0x2028, 0x2029, 0x202F, 0x202F, 0x3000, 0x3000, 0xFEFF> {};
struct trivia : star<sor<space, comment, unicode_space, one<'\x1A'>>> {};

struct end_of_token : wrapper<end_of_token, trivia> {
  static bool wrap_match(auto& in, TreeBuilder& builder, auto match_inner) {
    builder.token_end = in.current();
    return match_inner();
  }
};
template <class... Rule>
struct token : seq<Rule..., end_of_token> {};

struct letter : sor<identifier_first, seq<not_at<unicode_space>, utf8::ranges<0xC0, 0x1FFF, 0x3040, 0xFDFF>>> {};
struct name_part : sor<letter, digit> {};

template <StringLiteral Characters>
using punctuator = token<exact_text<Characters>>;
template <StringLiteral Characters>
using keyword_token = token<exact_text<Characters>, not_at<name_part>>;
template <class... Rule>
using token_node = node<Kind::Token, sor<Rule...>>;

struct name : node<Kind::Name, token<opt<one<'@'>>, letter, star<name_part>>> {};
struct dot : sor<punctuator<"::">, punctuator<".">> {};
struct dotted_name : node<Kind::DottedName, list<name, dot>> {};
struct comma : punctuator<","> {};
struct semicolon : punctuator<";"> {};
struct equals : token<one<'='>, not_at<one<'='>>> {};
struct closing_parenthesis : expect_terminator<"')'", punctuator<")">> {};

struct type_name;
struct type_arguments : node<Kind::TypeArguments, punctuator<"<">, nested<list<type_name, comma>>, punctuator<">">> {};
struct type_name : node<Kind::TypeName, dotted_name, opt<type_arguments>,
                        star<token_node<punctuator<"?">, seq<punctuator<"[">, punctuator<"]">>>>> {};

struct fraction : seq<one<'.'>, plus<digit>> {};
struct exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>> {};
struct radix_number : seq<one<'0'>, one<'x', 'X', 'b', 'B'>> {};
struct number
    : node<Kind::Number, token<sor<radix_number, seq<sor<seq<plus<digit>, opt<fraction>>, fraction>, opt<exponent>>>,
                               star<name_part>>> {};

template <char Quote>
struct quoted : seq<one<Quote>, until<one<Quote>, opt<one<'\\'>>, not_one<'\r', '\n'>>> {};
struct verbatim : seq<exact_text<"@\"">, star<sor<two<'"'>, not_one<'"'>>>, one<'"'>> {};
template <Kind K, StringLiteral Start, class Rule>
struct quoted_literal
    : seq<at<exact_text<Start>>, expect_closed<"a closing quote for this text", node<K, token<Rule>>>> {};
struct literal
    : sor<number, quoted_literal<Kind::String, "\"", quoted<'"'>>, quoted_literal<Kind::Character, "'", quoted<'\''>>,
          quoted_literal<Kind::VerbatimString, "@\"", verbatim>> {};

}  // namespace cordon::dsl::grammar

#include "dsl/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/grammar_script.hpp"
#include "support/assert.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::dsl {
namespace {

constexpr unsigned max_syntax_depth = 256;
constexpr std::size_t max_script_size = std::size_t{64} << 20;

SourceRange make_source_range(const Source& source, const char* begin, const char* end) {
  const char* const text = source.text.data();
  return {&source, static_cast<std::uint32_t>(begin - text), static_cast<std::uint32_t>(std::max(begin, end) - text)};
}

/// Returns the identifier, number or single character that `text` starts with.
std::string_view get_first_token(std::string_view text) {
  const auto token_end = std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return text.substr(
      0, std::max<std::size_t>({1, get_printable_char_size(text), static_cast<std::size_t>(token_end - text.begin())}));
}

template <class Rule>
SyntaxNode parse_source(const Source& source) {
  if (source.text.size() > max_script_size) {
    throw Error(fmt::format("'{}' is larger than 64 MB, the limit for a script", source.name), "split it into files");
  }

  namespace pegtl = tao::pegtl;
  pegtl::memory_input<pegtl::tracking_mode::lazy> input(source.text, source.name);
  grammar::TreeBuilder builder{source};
  pegtl::parse<Rule, pegtl::nothing, grammar::BacktrackingControl>(input, builder);
  CORDON_ASSERT(builder.nodes.size() == 1);
  return std::move(builder.nodes.back());
}

}  // namespace

void grammar::TreeBuilder::reduce_nodes(Kind kind, const char* begin, std::size_t first_child_index) {
  CORDON_DEBUG_ASSERT(first_child_index <= nodes.size());
  const auto first = nodes.begin() + static_cast<std::ptrdiff_t>(first_child_index);
  SyntaxNode parent{
      kind, make_source_range(source, begin, token_end), {std::move_iterator(first), std::move_iterator(nodes.end())}};
  nodes.erase(first, nodes.end());
  nodes.push_back(std::move(parent));
}

void grammar::TreeBuilder::enter_nested_rule(const char* cursor) {
  if (++depth <= max_syntax_depth) return;
  throw Error(make_source_range(source, cursor, cursor), fmt::format("this nests more than {} deep", max_syntax_depth),
              "move the inner part to a machine of its own");
}

void grammar::TreeBuilder::throw_expected(const char* cursor, const Expectation& expectation) const {
  const std::string_view rest = std::string_view(source.text).substr(cursor - source.text.data());
  const std::string_view found = get_first_token(rest);
  if (expectation.style == ErrorStyle::Unterminated)
    throw Error(make_source_range(source, cursor, cursor), fmt::format("expected {}", expectation.description));

  const bool is_curly_quote = found == "“" || found == "”" || found == "‘" || found == "’";
  const bool has_line_break = std::string_view(token_end, cursor).find_first_of("\r\n") != std::string_view::npos;
  const bool is_after_previous_token =
      rest.empty() || (has_line_break && expectation.style == ErrorStyle::MissingTerminator);
  const SourceRange range = is_after_previous_token ? make_source_range(source, token_end, token_end)
                                                    : make_source_range(source, cursor, cursor + found.size());
  const std::string found_description = rest.empty() ? "the end" : quote_string(found, '\'');
  const std::string hint =
      is_curly_quote ? "use straight quotes" : suggest_name(found, split_string(expectation.keywords, ","));
  throw Error(range, fmt::format("expected {}, but found {}", expectation.description, found_description), hint);
}

const SyntaxNode* SyntaxNode::find(Kind child_kind) const {
  const auto found = std::ranges::find(children, child_kind, &SyntaxNode::kind);
  return found == children.end() ? nullptr : &*found;
}

std::vector<const SyntaxNode*> SyntaxNode::find_all(Kind child_kind) const {
  std::vector<const SyntaxNode*> found;
  for (const SyntaxNode& child : children) {
    if (child.is(child_kind)) found.push_back(&child);
  }
  return found;
}

bool SyntaxNode::has_token(std::string_view token) const {
  return std::ranges::any_of(
      children, [&](const SyntaxNode& child) { return child.is(Kind::Token) && child.get_text() == token; });
}

std::string SyntaxNode::get_name() const {
  if (is(Kind::Name)) return std::string(get_text().substr(get_text().starts_with('@') ? 1 : 0));
  return join_strings(children, ".", [](const SyntaxNode& part) { return part.get_name(); });
}

SyntaxNode parse_script(const Source& source) { return parse_source<grammar::script_file>(source); }
SyntaxNode parse_statements(const Source& source) { return parse_source<grammar::standalone_statements>(source); }
SyntaxNode parse_behaviour(const Source& source) { return parse_source<grammar::standalone_behaviour>(source); }

}  // namespace cordon::dsl

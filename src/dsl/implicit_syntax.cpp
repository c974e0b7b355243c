#include "dsl/implicit_syntax.hpp"

namespace cordon::dsl {
namespace {

using Kind = SyntaxNode::Kind;

SyntaxNode append_name_node(Source& source, std::string_view name) {
  return {Kind::Name, append_source_text(source, name), {}};
}

SourceRange join_ranges(SourceRange first, SourceRange last) { return {first.source, first.begin, last.end}; }

}  // namespace

SourceRange append_source_text(Source& source, std::string_view text) {
  const auto begin = static_cast<std::uint32_t>(source.text.size());
  source.text += text;
  return {&source, begin, static_cast<std::uint32_t>(source.text.size())};
}

SyntaxNode make_model_program_node(Source& source) {
  const SourceRange opening = append_source_text(source, "construct ");
  const SyntaxNode model = append_name_node(source, "model");
  append_source_text(source, " ");
  const SyntaxNode program = append_name_node(source, "program");
  const SyntaxNode keywords{Kind::Keywords, join_ranges(model.span, program.span), {model, program}};
  return {Kind::Construct, join_ranges(opening, program.span), {keywords}};
}

SyntaxNode make_model_program_script(Source& source, std::string_view machine_name) {
  const SourceRange opening = append_source_text(source, "machine ");
  const SyntaxNode name = append_name_node(source, machine_name);
  append_source_text(source, "() { ");
  const SyntaxNode construct = make_model_program_node(source);
  const SourceRange whole = join_ranges(opening, append_source_text(source, " }"));
  const SyntaxNode body{Kind::Body, construct.span, {construct}};
  const SyntaxNode machine{Kind::Machine, whole, {name, body}};
  return {Kind::Script, whole, {machine}};
}

}  // namespace cordon::dsl

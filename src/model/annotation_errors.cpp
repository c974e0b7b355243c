#include "model/annotation_errors.hpp"

#include <algorithm>
#include <ranges>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/regex.hpp"
#include "support/text.hpp"

namespace cordon::model {
namespace {

/// A line of the form "FILE:LINE:COLUMN: text".
struct LocatedText {
  Source source;
  std::size_t line_begin = 0;  ///< These are offsets in the source.
  std::size_t line_end = 0;
  std::size_t column_offset = 0;
  std::string text;

  std::string_view get_line() const { return std::string_view(source.text).substr(line_begin, line_end - line_begin); }
};

std::optional<LocatedText> parse_located_text(std::string_view line) {
  static const Regex position_pattern(R"(:\d{1,9}:\d{1,9}: )");
  const std::vector<Regex::Match> positions = position_pattern.find_all(line);
  if (positions.empty()) return {};
  const std::string_view position = positions.front().text;
  const std::string file(line.data(), position.data());
  if (std::error_code ignored_error; !fs::is_regular_file(file, ignored_error)) return {};
  const std::vector<std::string> numbers = split_string(position, ":");

  LocatedText located{.source = {file, read_file(file)}, .text = std::string(position.end(), line.end())};
  const std::string& text = located.source.text;
  for (std::size_t number = std::stoul(numbers[0]); number > 1; --number)
    located.line_begin = std::min(text.find('\n', located.line_begin), text.size() - 1) + 1;
  located.line_end = std::min(text.find_first_of("\r\n", located.line_begin), text.size());
  located.column_offset = std::min(located.line_begin + std::max(std::stoul(numbers[1]), 1UL) - 1, located.line_end);
  return located;
}

[[noreturn]] void throw_at(const LocatedText& located, std::size_t begin, std::size_t end, std::string_view message,
                           std::string_view hint) {
  throw Error(SourceRange{&located.source, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)}, message,
              hint);
}

/// Throws the error that <cordon/detail/reflection/declaration_error.hpp> has put in a static assertion, if `line` has
/// one.
void reject_declaration_error(std::string_view line) {
  constexpr std::string_view prefix = "static assertion failed: cordon: ";
  const std::size_t prefix_offset = line.find(prefix);
  if (prefix_offset == std::string_view::npos) return;
  const std::optional<LocatedText> located = parse_located_text(line.substr(prefix_offset + prefix.size()));
  if (!located) return;
  const std::string& text = located->source.text;
  std::size_t end = located->column_offset;
  while (end < located->line_end && (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_'))
    ++end;
  const std::size_t hint_offset = located->text.rfind("; ");
  throw_at(*located, located->column_offset, end, located->text.substr(0, hint_offset),
           located->text.substr(hint_offset + 2));
}

/// Returns the message and the hint for the compiler's diagnostic `text` at `attributes`, if it concerns
/// them.
std::optional<std::pair<std::string, std::string>> explain_diagnostic(const std::string& text,
                                                                      std::string_view attributes) {
  const std::string message = text.substr(text.find(": ") + 2);
  // The names may be unqualified, after a using-directive, or have an alias of the namespace.
  static const Regex ignored_annotation_pattern(
      "['‘](cordon::\\w+|(\\w+::)?(model|rule|event|when|rows|where|feature|domain|range|values|accepting|filter|"
      "invariant|"
      "sometimes|eventually|recurring|probe|observe|always_reachable))['’] (scoped )?attribute directive ignored|"
      "mixing annotations and attributes");
  if (ignored_annotation_pattern.is_found_in(text))
    return {{"this annotation lacks its '='", "write it as in [[=cordon::rule(), =cordon::when(&Stack::HasItems)]]"}};
  if (text.starts_with("warning: ") && !text.contains("attribute ignored")) return {};
  if (!attributes.contains('=') && !attributes.contains("cordon")) return {};
  if (text.contains("attribute ignored") || text.contains("annotation on a type")) {
    return {{"an annotation cannot stand here",
             "put it after the keyword 'struct', or at the start of the declaration of a member or a parameter"}};
  }
  if (text.contains("address of immediate function") || text.contains("overloaded function with no contextual type") ||
      text.contains("unresolved overloaded"))
    return {
        {message, "end each annotation with parentheses, as in =cordon::rule(), and name no overloaded method in it"}};
  if ((text.contains("is not a member of") && !text.contains("cordon")) || text.contains("incomplete type"))
    return {{message, "declare a member above the annotation that names it"}};
  if (text.contains("non-static member") || text.contains("non-static data member") || text.contains("without object"))
    return {{message, "name the member by its address, as in cordon::when(&Stack::HasItems)"}};
  if (text.contains("expected ']'"))
    return {{message, "annotations need GCC 16 and C++26: name that compiler in $CXX, or use CORDON_MODEL"}};
  return {};
}

/// Throws an Error if the compiler's diagnostic `line` concerns an annotation.
void reject_compiler_diagnostic(std::string_view line) {
  const std::optional<LocatedText> located = parse_located_text(line);
  if (!located) return;
  static const Regex annotation_pattern(R"(\[\[.*?(?:\]\]|$))");
  const std::vector<Regex::Match> annotations = annotation_pattern.find_all(located->get_line());
  if (annotations.empty()) return;
  const auto get_offset = [&](const char* position) {
    return static_cast<std::size_t>(position - located->source.text.data());
  };
  const auto enclosing = std::ranges::find_if(
      annotations, [&](const Regex::Match& match) { return get_offset(match.text.end()) > located->column_offset; });
  const std::string_view annotation = (enclosing == annotations.end() ? annotations.back() : *enclosing).text;
  const bool is_in_annotation =
      get_offset(annotation.begin()) <= located->column_offset && enclosing != annotations.end();
  // The compiler reports a mistake in an annotation as a whole at the declaration.
  static const Regex whole_annotation_pattern("attribute|annotation|immediate function|no contextual type");
  if (!is_in_annotation && !whole_annotation_pattern.is_found_in(located->text)) return;
  if (const auto explanation = explain_diagnostic(located->text, annotation))
    throw_at(*located, get_offset(annotation.begin()), get_offset(annotation.end()), explanation->first,
             explanation->second);
}

/// Throws an Error if `file` annotates a template. Reflection cannot see such an annotation.
void reject_annotated_templates(const fs::path& file) {
  const Source source{file.string(), read_file(file)};
  if (!source.text.contains("[[")) return;
  // The first alternatives skip comments and literals.
  static const Regex pattern(
      R"re(//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n]++)*+"|(\btemplate\s*<[^;{}]*>\s*(?:struct|class|)\s*\[\[\s*=\s*cordon::|)re"
      R"re(\[\[\s*=\s*cordon::[^;{}]*?\]\][^;{}()]*\([^;{}]*?\bauto[\s&]+\w+\s*[,)]))re");
  for (const auto [text, annotated_template] : pattern.find_all(source.text)) {
    if (annotated_template.empty()) continue;
    const auto begin = static_cast<std::uint32_t>(text.data() - source.text.data());
    throw Error(
        SourceRange{&source, begin, static_cast<std::uint32_t>(begin + text.size())},
        "a model or an annotated method cannot be a template",
        "give each parameter a concrete type, or annotate a struct that derives from an instance of the template");
  }
}

}  // namespace

void reject_annotation_mistakes(const CompileCommand& command, std::string_view compiler_output) {
  if (command.inputs.front().extension() == ".cpp") reject_annotated_templates(command.inputs.front());
  for (const auto line_range : std::views::split(compiler_output, '\n')) {
    const std::string_view line(line_range);
    if (line.contains(": warning: ")) {
      reject_compiler_diagnostic(line);
    } else if (line.contains(": error: ")) {
      reject_declaration_error(line);
      return reject_compiler_diagnostic(line);
    }
  }
}

}  // namespace cordon::model

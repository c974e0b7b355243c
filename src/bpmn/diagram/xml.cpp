#include "bpmn/diagram/xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

constexpr std::uintmax_t max_xml_file_bytes = std::uintmax_t{64} << 20;

std::string_view get_local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::size_t measure_valid_utf8_prefix(const std::string& text) {
  namespace utf = boost::locale::utf;
  for (auto cursor = text.begin(); cursor != text.end();) {
    const auto begin = cursor;
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(cursor, text.end()))) return begin - text.begin();
  }
  return text.size();
}

}  // namespace

pugi::xml_document read_xml(const fs::path& file, Source& source) {
  std::error_code size_error;
  if (fs::file_size(file, size_error) > max_xml_file_bytes && !size_error)
    throw Error(fmt::format("'{}' is larger than {} MB, which is the limit", file.string(), max_xml_file_bytes >> 20U));
  source = {file.string(), read_file(file)};
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(source.text.data(), source.text.size(), pugi::parse_default | pugi::parse_doctype);
  if (parsed.encoding != pugi::encoding_utf8) source.text.clear();
  const auto throw_error = [&](std::size_t offset, const std::string& message, const char* hint) {
    const auto position = static_cast<std::uint32_t>(std::min(offset, source.text.size()));
    throw source.text.empty() ? Error(file.string() + ": " + message, hint)
                              : Error({&source, position, position}, message, hint);
  };
  for (const XmlNode node : document.children()) {
    if (node.type() == pugi::node_doctype && std::string_view(node.value()).contains("<!ENTITY"))
      throw_error(node.offset_debug(), "the file declares an entity, and Cordon resolves none",
                  "remove the DOCTYPE, and write the entity's text instead");
  }
  if (!parsed)
    throw_error(parsed.offset, "this is not well-formed XML: " + to_lowercase(parsed.description()),
                "fix it, or save it again from the modeler");
  if (const std::size_t valid_length = measure_valid_utf8_prefix(source.text); valid_length < source.text.size())
    throw_error(valid_length, "this is not UTF-8 text", "save the file as UTF-8");
  if (const XmlNode second_root = document.document_element().next_sibling(); second_root.type() == pugi::node_element)
    throw_error(second_root.offset_debug(), "this is not well-formed XML: it has a second root",
                "keep one diagram in each file");
  return document;
}

std::string_view get_tag(XmlNode node) { return get_local_name(node.name()); }

std::vector<XmlNode> find_children(XmlNode node, std::string_view tag) {
  const std::vector<XmlNode> children(node.begin(), node.end());
  return children | ranges::views::filter([&](XmlNode child) { return get_tag(child) == tag; }) |
         ranges::to<std::vector>();
}

XmlNode find_child(XmlNode node, std::string_view tag) {
  return node.find_child([&](XmlNode child) { return get_tag(child) == tag; });
}

pugi::xml_attribute find_attribute(XmlNode node, std::string_view name) {
  if (const pugi::xml_attribute exact = node.attribute(std::string(name).c_str())) return exact;
  // Other tools store their own ids and names in namespaced attributes beside the standard ones.
  if (name == "id" || name == "name") return {};
  return node.find_attribute([&](pugi::xml_attribute candidate) { return get_local_name(candidate.name()) == name; });
}

std::string get_node_text(XmlNode node) {
  return boost::trim_copy(join_strings(node.children(), "", [](XmlNode child) { return child.value(); }));
}

}  // namespace cordon::bpmn

#pragma once

// These functions access XML by local names, since files may use any namespace prefixes.

#include <pugixml.hpp>
#include <vector>

#include "support/files.hpp"
#include "support/source.hpp"

namespace cordon::bpmn {

using XmlNode = pugi::xml_node;

/// Parses `file`, and stores its name in `source`, with its text if that is UTF-8. Throws Error if it is not well
/// formed or declares entities.
pugi::xml_document read_xml(const fs::path& file, Source& source);

std::string_view get_tag(XmlNode node);
std::vector<XmlNode> find_children(XmlNode node, std::string_view tag);
/// Returns the first child with `tag`, or an empty node.
XmlNode find_child(XmlNode node, std::string_view tag);
pugi::xml_attribute find_attribute(XmlNode node, std::string_view name);
/// Returns the trimmed concatenation of the direct text children of `node`.
std::string get_node_text(XmlNode node);

}  // namespace cordon::bpmn

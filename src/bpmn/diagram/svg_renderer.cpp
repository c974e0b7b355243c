#include "bpmn/diagram/svg_renderer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "bpmn/diagram/xml.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;
using SvgAttributes = std::initializer_list<std::pair<const char*, std::string>>;

constexpr double line_height = 13;
constexpr double character_width = 6.2;
constexpr double plane_margin = 50;

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double get_center_x() const { return x + (width / 2); }
  double get_center_y() const { return y + (height / 2); }
};

double read_length(XmlNode node, const char* name) {
  const double value = find_attribute(node, name).as_double();
  return std::isfinite(value) ? value : 0;
}

Box read_bounds(XmlNode bounds) {
  return {read_length(bounds, "x"), read_length(bounds, "y"), read_length(bounds, "width"),
          read_length(bounds, "height")};
}

std::string format_coordinate(double number) { return fmt::format("{:.1f}", number); }

XmlNode add_svg_element(XmlNode parent, const char* tag, SvgAttributes attributes) {
  XmlNode node = parent.append_child(tag);
  for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  return node;
}

void add_rect(XmlNode parent, const Box& box, const char* css_class) {
  add_svg_element(parent, "rect",
                  {{"class", css_class},
                   {"x", format_coordinate(box.x)},
                   {"y", format_coordinate(box.y)},
                   {"width", format_coordinate(box.width)},
                   {"height", format_coordinate(box.height)}});
}

/// Adds `content` centred on `box`, wrapped to its width.
XmlNode add_wrapped_text(XmlNode parent, const std::string& content, const Box& box) {
  std::vector<std::string> lines;
  for (const std::string& word : split_string(content, " \t\r\n")) {
    const bool fits_on_line =
        !lines.empty() && static_cast<double>(lines.back().size() + word.size()) * character_width < box.width - 6;
    if (fits_on_line) {
      lines.back() += ' ' + escape_unprintable(word);
    } else {
      lines.push_back(escape_unprintable(word));
    }
  }
  XmlNode text_node = parent.append_child("text");
  double y = box.get_center_y() - (line_height * static_cast<double>(lines.size()) / 2) - 3;
  for (const std::string& line : lines) {
    y += line_height;
    const XmlNode span = add_svg_element(text_node, "tspan",
                                         {{"x", format_coordinate(box.get_center_x())}, {"y", format_coordinate(y)}});
    span.text() = line.c_str();
  }
  return text_node;
}

/// Returns the SVG path of the icon of `element`, centred on the origin.
const char* get_icon_path(const Element& element) {
  constexpr std::array trigger_icons{"",
                                     "M-8-5h16v11h-16zl8 6 8-6",
                                     "M0-9l8 14h-16z",
                                     "M0-9a9 9 0 1 0 .1 0zM0-6v6h5",
                                     "M-6-8h12v16h-12zM-3-4h6M-3 0h6M-3 4h6",
                                     "M-8 8l4-15 7 8 5-8-4 15-7-8z",
                                     "M0-9l7 16-7-6-7 6z",
                                     "M-8-3h8v-5l8 8-8 8v-5h-8z",
                                     "M-9 0l8-6v12zM-1 0l8-6v12z",
                                     "M0-9a9 9 0 1 0 .1 0z"};
  constexpr std::array work_icons{"",
                                  "M0-6a6 6 0 1 0 .1 0zM0-2a2 2 0 1 0 .1 0z",
                                  "M0-7a3 3 0 1 0 .1 0zM-6 6v-3l3-3h6l3 3v3z",
                                  "M-5-6h10v12h-10zM-3-2h6M-3 2h6",
                                  "M-7-5h14v10h-14zM-7-1h14M-2-1v6",
                                  "M-6-6h12v12h-12zM-3 0h6M0-3v6"};
  switch (element.type) {
    case ElementType::Exclusive: return "M-8-8l16 16M8-8l-16 16";
    case ElementType::Parallel: return "M-12 0h24M0-12v24";
    case ElementType::Inclusive: return "M0-11a11 11 0 1 0 .1 0z";
    case ElementType::EventGateway: return "M0-13a13 13 0 1 0 .1 0zM0-7l7 5-3 8h-8l-3-8z";
    default:
      return element.is(ElementType::Task) ? work_icons[std::to_underlying(element.work_kind)]
                                           : trigger_icons[std::to_underlying(element.trigger)];
  }
}

void add_event_outline(XmlNode group, const Box& box, std::string_view tag, bool is_dashed) {
  const auto add_circle = [&](double inset, const std::string& css_class) {
    add_svg_element(group, "circle",
                    {{"class", css_class + (is_dashed ? " dashed" : "")},
                     {"cx", format_coordinate(box.get_center_x())},
                     {"cy", format_coordinate(box.get_center_y())},
                     {"r", format_coordinate(std::max((box.width / 2) - inset, 0.0))}});
  };
  add_circle(0, tag == "endEvent" ? "outline thick" : "outline");
  if (tag != "startEvent" && tag != "endEvent") add_circle(3, "sign");
}

void add_gateway_outline(XmlNode group, const Box& box) {
  add_svg_element(group, "path",
                  {{"class", "outline"},
                   {"d", fmt::format("M{0} {1}L{2} {3}L{0} {4}L{5} {3}z", format_coordinate(box.get_center_x()),
                                     format_coordinate(box.y), format_coordinate(box.x + box.width),
                                     format_coordinate(box.get_center_y()), format_coordinate(box.y + box.height),
                                     format_coordinate(box.x))}});
}

void add_lane(XmlNode group, const Box& box, const std::string& name) {
  add_rect(group, box, "frame");
  const Box header_bounds{box.x + 15 - (box.height / 2), box.y, box.height, box.height};
  add_wrapped_text(group, name, header_bounds).append_attribute("transform") =
      fmt::format("rotate(-90 {} {})", format_coordinate(header_bounds.get_center_x()),
                  format_coordinate(header_bounds.get_center_y()))
          .c_str();
}

class SvgRenderer {
 public:
  explicit SvgRenderer(const Diagram& diagram)
      : diagram_(diagram), document_(read_xml(diagram.file, source_)), root_(document_.document_element()) {
    for (const pugi::xpath_node& found : root_.select_nodes("//*[@id]"))
      nodes_by_id_.try_emplace(find_attribute(found.node(), "id").value(), found.node());
  }

  std::string render_document() {
    XmlNode svg = add_svg_element(svg_document_, "svg", {{"xmlns", "http://www.w3.org/2000/svg"}});
    double top = 0;
    // A collapsed sub-process has its own plane, which is drawn below the previous one.
    for (const XmlNode diagram_node : find_children(root_, "BPMNDiagram")) {
      const XmlNode plane = find_child(diagram_node, "BPMNPlane");
      std::multimap<double, XmlNode, std::greater<>> shapes;
      double min_y = INFINITY;
      double max_y = -INFINITY;
      for (const XmlNode shape : find_children(plane, "BPMNShape")) {
        const Box box = read_bounds(find_child(shape, "Bounds"));
        shapes.emplace(box.width * box.height, shape);
        min_y = std::min(min_y, box.y);
        max_y = std::max(max_y, box.y + box.height);
      }
      if (shapes.empty()) continue;
      const XmlNode group =
          add_svg_element(svg, "g", {{"transform", fmt::format("translate(0 {})", format_coordinate(top - min_y))}});
      for (const auto& [area, shape] : shapes) add_shape(group, shape);
      for (const XmlNode edge : find_children(plane, "BPMNEdge")) add_edge(group, edge);
      top += max_y - min_y + (2 * plane_margin);
    }
    if (top == 0)
      add_wrapped_text(svg, "This file has no layout. Open it in a modeler, and save it.", {0, 0, 400, 100});
    std::ostringstream out;
    svg_document_.save(out, "", pugi::format_raw | pugi::format_no_declaration);
    return out.str();
  }

 private:
  XmlNode find_semantic_node(XmlNode layout_node) const {
    const std::string id = find_attribute(layout_node, "bpmnElement").value();
    const auto found = nodes_by_id_.find(id.substr(id.find(':') + 1));
    return found == nodes_by_id_.end() ? XmlNode() : found->second;
  }

  static Box get_label_bounds(XmlNode layout_node, const Box& default_bounds) {
    const XmlNode bounds = find_child(find_child(layout_node, "BPMNLabel"), "Bounds");
    Box box = bounds.empty() || read_bounds(bounds).width == 0 ? default_bounds : read_bounds(bounds);
    const double padding = std::max(0.0, 90 - box.width) + 12;
    return {box.x - (padding / 2), box.y, box.width + padding, box.height};
  }

  XmlNode add_element_group(XmlNode parent, XmlNode node) const {
    XmlNode group = add_svg_element(
        parent, "g", {{"class", "place"}, {"data-place", escape_unprintable(find_attribute(node, "id").value())}});
    const Element* const element = diagram_.find_element(find_attribute(node, "id").value());
    std::string tooltip = element == nullptr ? "" : fmt::format("{} {}", element->tag, element->get_title());
    if (element != nullptr) {
      for (const ParsedExpression* expression : {&element->subject, &element->condition}) {
        if (*expression) tooltip += '\n' + escape_unprintable(expression->text);
      }
    }
    group.append_child("title").text() = tooltip.c_str();
    return group;
  }

  static void add_icon(XmlNode group, const Element* element, double x, double y) {
    if (element == nullptr || *get_icon_path(*element) == '\0') return;
    const bool is_throw_event = (element->is(ElementType::Throw) || element->is(ElementType::End));
    add_svg_element(group, "path",
                    {{"class", is_throw_event ? "sign filled" : "sign"},
                     {"d", get_icon_path(*element)},
                     {"transform", fmt::format("translate({} {})", format_coordinate(x), format_coordinate(y))}});
  }

  void add_shape(XmlNode parent, XmlNode shape) const {
    const XmlNode node = find_semantic_node(shape);
    const std::string_view tag = get_tag(node);
    const Element* const element = diagram_.find_element(find_attribute(node, "id").value());
    const Box box = read_bounds(find_child(shape, "Bounds"));
    const XmlNode group = add_element_group(parent, node);
    const std::string name =
        tag == "textAnnotation" ? get_node_text(find_child(node, "text")) : find_attribute(node, "name").value();
    const Box label_bounds =
        get_label_bounds(shape, {box.x - 30, box.y + box.height + 4, box.width + 60, 2 * line_height});
    const bool is_dashed =
        element != nullptr && (!element->is_interrupting || element->is(ElementType::EventSubProcess));
    if (tag.ends_with("Event")) {
      add_event_outline(group, box, tag, is_dashed);
    } else if (tag.ends_with("Gateway")) {
      add_gateway_outline(group, box);
    } else if (tag == "participant" || tag == "lane") {
      add_lane(group, box, name);
      return;
    } else if (tag.ends_with("ask") || tag.ends_with("Process") || tag == "callActivity" || tag == "transaction") {
      const bool is_expanded = find_attribute(shape, "isExpanded").as_bool();
      add_rect(group, box,
               is_dashed ? "outline round dashed" : (tag == "callActivity" ? "outline round thick" : "outline round"));
      add_wrapped_text(group, name, is_expanded ? Box{box.x, box.y + 6, box.width, line_height} : box);
      if (element != nullptr && element->multi_instance)
        add_wrapped_text(group, element->multi_instance->is_sequential ? "≡" : "|||",
                         {box.x, box.y + box.height - 16, box.width, line_height});
      add_icon(group, element, box.x + 13, box.y + 12);
      return;
    } else {
      add_rect(group, box, "frame dashed");
      add_wrapped_text(group, name, tag == "textAnnotation" ? box : label_bounds);
      return;
    }
    add_icon(group, element, box.get_center_x(), box.get_center_y());
    add_wrapped_text(group, name, label_bounds);
  }

  void add_edge(XmlNode parent, XmlNode edge) const {
    const std::vector<XmlNode> points = find_children(edge, "waypoint");
    if (points.empty()) return;
    const XmlNode node = find_semantic_node(edge);
    const XmlNode group = add_element_group(parent, node);
    const std::string path = join_strings(points, " ", [](XmlNode point) {
      return format_coordinate(read_length(point, "x")) + ',' + format_coordinate(read_length(point, "y"));
    });
    XmlNode line = add_svg_element(
        group, "polyline", {{"class", get_tag(node) == "sequenceFlow" ? "way" : "way dashed"}, {"points", path}});
    if (get_tag(node).ends_with("Flow")) line.append_attribute("marker-end") = "url(#head)";
    const Box first = read_bounds(points.front());
    add_wrapped_text(group, find_attribute(node, "name").value(),
                     get_label_bounds(edge, {first.x + 30, first.y - line_height - 4, 0, line_height}));
  }

  const Diagram& diagram_;
  Source source_;
  pugi::xml_document document_;
  XmlNode root_;
  std::map<std::string, XmlNode> nodes_by_id_;
  pugi::xml_document svg_document_;
};

}  // namespace

std::string render_svg(const Diagram& diagram) { return SvgRenderer(diagram).render_document(); }

}  // namespace cordon::bpmn

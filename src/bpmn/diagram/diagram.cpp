#include "bpmn/diagram/diagram.hpp"

#include <fmt/format.h>

#include "bpmn/diagram/diagram_reader.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

using ElementType = Element::Type;

bool is_diagram_file(const fs::path& file) {
  const std::string name = to_lowercase(file.filename().string());
  return name.ends_with(".bpmn") || name.ends_with(".bpmn20.xml");
}

/// Maps each process id to the diagram files in `directory` that define it.
std::multimap<std::string, fs::path> index_process_files(const fs::path& directory) {
  std::multimap<std::string, fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (!is_diagram_file(entry) || entry.path().filename().string().starts_with('.')) continue;
    for (std::string& process_id : read_process_ids(entry))
      files.emplace(std::move(process_id), normalize_path(entry.path()));
  }
  return files;
}

}  // namespace

std::string Element::get_title() const { return name.empty() || name == id ? id : fmt::format("'{}' ({})", name, id); }

Diagram::Diagram(const fs::path& path, Warnings& warnings) : file(path) {
  read_processes(path, *this);
  for (Element& element : elements) element.is_in_main_file = true;
  load_called_processes(warnings);
  for (const Element& element : elements) elements_by_id_.try_emplace(element.id, &element);
}

void Diagram::load_called_processes(Warnings& warnings) {
  std::optional<std::multimap<std::string, fs::path>> sibling_files;
  for (std::size_t element_index = 0; element_index < elements.size(); ++element_index) {
    const Element& call = elements[element_index];
    const std::string id = call.work_kind == Element::WorkKind::Call ? call.subject.get_string_literal() : "";
    if (id.empty() || find_process(id) != nullptr) continue;
    if (!sibling_files) sibling_files = index_process_files(file.has_parent_path() ? file.parent_path() : ".");
    if (sibling_files->count(id) > 1)
      warnings.add(call.span, fmt::format("several files define the process '{}', so {} is mocked",
                                          escape_unprintable(id), call.get_title()));
    if (sibling_files->count(id) == 1) read_processes(sibling_files->extract(id).mapped(), *this);
  }
}

const Element* Diagram::find_process(std::string_view id) const {
  const auto found = std::ranges::find(processes, id, &Element::id);
  return found == processes.end() ? nullptr : *found;
}

const Element* Diagram::find_element(std::string_view id) const {
  const auto found = elements_by_id_.find(id);
  return found == elements_by_id_.end() ? nullptr : found->second;
}

const Element* Diagram::find_called_process(const Element& call) const {
  return call.work_kind == Element::WorkKind::Call ? find_process(call.subject.get_string_literal()) : nullptr;
}

std::vector<const ParsedExpression*> collect_expressions(const Element& element) {
  std::vector<const ParsedExpression*> expressions{&element.subject, &element.condition, &element.key};
  for (const auto* mappings : {&element.inputs, &element.outputs}) {
    for (const VariableMapping& mapping : *mappings) expressions.push_back(&mapping.source);
  }
  if (element.multi_instance)
    expressions.insert(expressions.end(),
                       {&element.multi_instance->input_collection, &element.multi_instance->output_element,
                        &element.multi_instance->completion_condition});
  std::erase_if(expressions, [](const ParsedExpression* expression) { return !*expression; });
  return expressions;
}

std::vector<bool> compute_reachable_elements(const Diagram& diagram, const Elements& start_elements,
                                             const std::function<bool(const Element&)>& is_avoided) {
  std::vector<bool> is_reached(diagram.elements.size());
  for (Elements worklist = start_elements; !worklist.empty();) {
    const Element* const element = worklist.back();
    worklist.pop_back();
    if (element == nullptr || is_reached[element->index] || (is_avoided && is_avoided(*element))) continue;
    is_reached[element->index] = true;
    for (const Elements* successors : {&element->outgoing, &element->attached_events, &element->start_elements})
      worklist.append_range(*successors);
    worklist.push_back(diagram.find_called_process(*element));
    if (element->trigger != Element::Trigger::Compensation || element->is(ElementType::Boundary))
      worklist.push_back(element->target);
    if (element->is(ElementType::Start) && element->scope->is(ElementType::EventSubProcess))
      worklist.push_back(element->scope);
  }
  return is_reached;
}

Elements find_catch_events(const Element& element, Element::Trigger trigger) {
  Elements found;
  for (const Element* enclosing = &element; enclosing != nullptr; enclosing = enclosing->scope) {
    for (const Element* event : enclosing->attached_events) {
      if (event->trigger == trigger) found.push_back(event);
    }
  }
  return found;
}

std::vector<fs::path> find_diagram_files(const fs::path& path) {
  if (!fs::is_directory(path)) return is_diagram_file(path) ? std::vector{path} : std::vector<fs::path>();
  const std::set<std::string> skipped_directories{"build", "node_modules", "target"};
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied); entry != end(entry);
       ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || skipped_directories.contains(name)) {
      entry.disable_recursion_pending();
    } else if (is_diagram_file(*entry) && !entry->is_directory()) {
      found.push_back(normalize_path(entry->path()));
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace cordon::bpmn

#include "view/report_page.hpp"

#include <sstream>

#include "formats/report/report_formats.hpp"
#include "view/page.hpp"
#include "view/viewer_graph.hpp"

namespace cordon::view {
namespace {

constexpr std::size_t default_report_state_count = 200;

Json make_machine_snapshot(const app::ReportPage& page, const Json& tests) {
  ViewerGraph viewer_graph(page.machine->make_lazy_machine());
  if (page.should_expand_graph) {
    viewer_graph.expand_breadth_first(page.machine->switches.get_count("PictureBound", default_report_state_count));
    viewer_graph.expand_test_paths(tests);
  }
  return viewer_graph.get_snapshot(page.machine->definition.name);
}

}  // namespace

std::string render_report_page(const app::ReportPage& page) {
  std::ostringstream report;
  formats::write_report_json(page.reports, report);
  const Json tests = extract_tests(parse_json(report.str(), "the report"));
  Json data = page.machine != nullptr ? make_machine_snapshot(page, tests) : Json{{"pictures", page.diagram_pictures}};
  data["tests"] = tests;
  return render_page(data);
}

}  // namespace cordon::view

#include "view/page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <sstream>

namespace cordon::view {
namespace {

const std::map<std::string, std::string> page_files{
#include "page.inc"
};

/// Concatenates the JavaScript modules without their imports. Each is listed after those that it imports.
std::string bundle_scripts() {
  std::string bundle;
  for (const char* name : {"dom.js", "graph.js", "layout.js", "viewport.js", "canvas.js", "details.js", "tests.js",
                           "viewer.js", "picture.js", "live.js", "main.js"}) {
    std::istringstream lines{std::string(page_files.at(name))};
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("import ")) bundle += line + '\n';
    }
  }
  return bundle;
}

}  // namespace

std::string render_page(const Json& data) {
  std::string page(page_files.at("page.html"));
  boost::replace_last(page, "{{{script}}}", bundle_scripts());
  boost::replace_first(
      page, "{{{style}}}",
      std::string(page_files.at("page.css")).append(page_files.at("canvas.css")).append(page_files.at("picture.css")));
  // With "<" escaped, nothing in the data can end its script element or start a comment.
  boost::replace_first(page, "{{{data}}}", boost::replace_all_copy(serialize_json(data), "<", "\\u003c"));
  return page;
}

}  // namespace cordon::view

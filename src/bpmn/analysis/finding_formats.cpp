#include "bpmn/analysis/finding_formats.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cordon::bpmn {
namespace {

/// It is indexed by Finding::Rule.
constexpr std::array finding_hints{
    "let the split and the join be of one kind, or merge the branches with an exclusive gateway",
    "join them with a parallel or an inclusive gateway",
    "fix the path to it, or remove it",
    "give it a path to an end",
    "make the conditions exclude each other, or use an inclusive gateway",
    "add a default flow",
    "spell both alike",
    "if some data does lead there, write a case with it",
    "fix it, unless the process can never get such data",
    "write it in a form that docs/bpmn.md lists, or test around it"};

std::string to_file_uri(const std::string& path) {
  return (path.starts_with('/') ? "file://" : "") + join_strings(path, "", [](unsigned char c) {
           return std::isalnum(c) != 0 || std::strchr("/._-", c) != nullptr ? std::string(1, static_cast<char>(c))
                                                                            : fmt::format("%{:02X}", c);
         });
}

}  // namespace

std::string format_finding(const Finding& finding, const DiagramModel& model) {
  const SourceRange span = finding.element->span;
  std::string text =
      fmt::format("{}: {}: {} [{}]", span.source == nullptr ? model.diagram.file.string() : span.format_location(),
                  finding.is_error() ? "error" : "warning", finding.message, finding.get_rule_id());
  for (std::size_t step = 0; step < finding.trace.size(); ++step)
    text += fmt::format("\n{:>4}. {}", step + 1, model.describe_label(*finding.trace[step]));
  return text + "\n  " + finding_hints[std::to_underlying(finding.rule)];
}

Json finding_to_json(const Finding& finding, const DiagramModel& model) {
  const SourceRange span = finding.element->span;
  Json json{{"rule", finding.get_rule_id()},
            {"level", finding.is_error() ? "error" : "warning"},
            {"element", finding.element->id},
            {"message", finding.message},
            {"remedy", finding_hints[std::to_underlying(finding.rule)]},
            {"file", span.source == nullptr ? model.diagram.file.string() : span.source->name},
            {"line", span.source == nullptr
                         ? 1
                         : 1 + std::ranges::count(std::string_view(span.source->text).substr(0, span.begin), '\n')},
            {"steps", Json::array()},
            {"trace", Json::array()}};
  for (const LabelTable::Entry* label : finding.trace) {
    json["steps"].push_back(model.describe_label(*label));
    json["trace"].push_back(label->name);
  }
  return json;
}

Json to_sarif(const Json& findings, const std::string& version) {
  Json rules = Json::array();
  Json results = Json::array();
  for (const Json& finding : findings) {
    const Json rule{{"id", finding["rule"]}, {"help", {{"text", finding["remedy"]}}}};
    if (!std::ranges::contains(rules, rule)) rules.push_back(rule);
    Json location;
    location["physicalLocation"] = {{"artifactLocation", {{"uri", to_file_uri(finding["file"])}}},
                                    {"region", {{"startLine", finding["line"]}}}};
    location["logicalLocations"].push_back({{"name", finding["element"]}, {"kind", "element"}});
    Json result{{"ruleId", finding["rule"]},
                {"level", finding["level"]},
                {"message", {{"text", finding["message"]}}},
                {"locations", Json::array({location})}};
    for (const Json& step : finding["steps"])
      result["codeFlows"][0]["threadFlows"][0]["locations"].push_back(
          {{"location", {{"message", {{"text", step}}}, {"physicalLocation", location["physicalLocation"]}}}});
    results.push_back(std::move(result));
  }
  Json sarif{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  sarif["runs"].push_back(
      {{"tool", {{"driver", {{"name", "Cordon"}, {"version", version}, {"rules", rules}}}}}, {"results", results}});
  return sarif;
}

}  // namespace cordon::bpmn

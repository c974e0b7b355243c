#include "app/commands/suite_files.hpp"

#include <fmt/format.h>

#include <ostream>

#include "app/commands/option_checks.hpp"
#include "app/protected_files.hpp"
#include "formats/suite/suite_formats.hpp"
#include "support/text.hpp"

namespace cordon::app {

namespace {

std::vector<std::string> get_suite_formats(const SuiteFormatOptions& options) {
  if (!options.template_file.empty()) return {};
  return {"cpp", "cc", "cxx", "json", "html", "csv"};
}

}  // namespace

std::string detect_suite_format(const SuiteFormatOptions& options, const fs::path& file) {
  return detect_output_format(file, get_suite_formats(options));
}

void require_suite_files(const SuiteFormatOptions& options, const std::vector<fs::path>& files) {
  require_outputs(files, get_suite_formats(options));
}

OutputFiles list_suite_files(const SuiteFormatOptions& options, const MachineContext& context,
                             const conformance::Suite& suite, const std::vector<fs::path>& outputs, bool will_write) {
  OutputFiles output_files;
  for (const fs::path& output : outputs) {
    const std::string extension = detect_suite_format(options, output);
    if (!options.template_file.empty()) {
      output_files.emplace_back(output, [&, extension](std::ostream& out) {
        formats::write_from_template(suite, read_source(options.template_file),
                                     extension == "html" || extension == "xml", out);
      });
    } else if (extension == "json") {
      output_files.emplace_back(output, [&](std::ostream& out) { formats::write_suite_json(suite, out); });
    } else if (extension == "html" || extension == "csv") {
      output_files.emplace_back(output, [&suite, extension](std::ostream& out) {
        formats::write_manual_test_plan(
            suite, extension == "csv" ? formats::TableFormat::Csv : formats::TableFormat::Html, out);
      });
    } else {
      const std::string framework_name =
          options.framework.empty() ? to_lowercase(context.switches.get_text("TestFramework")) : options.framework;
      output_files.emplace_back(output, [&suite, framework_name](std::ostream& out) {
        formats::write_cpp_tests(
            suite,
            framework_name.starts_with('g') ? formats::TestFramework::GoogleTest : formats::TestFramework::Catch2, out);
      });
      if (!formats::needs_support_header(suite)) continue;
      const fs::path header = output.parent_path() / formats::support_header_name;
      if (will_write) require_replaceable(header, "move that file, or write the tests to another directory");
      output_files.emplace_back(header, [](std::ostream& out) { out << formats::get_support_header(); });
    }
  }
  return output_files;
}

void require_tests(CommandContext& command, const MachineContext& context, const conformance::Suite& suite,
                   bool should_warn) {
  const std::string& name = context.definition.name;
  if (suite.tests.empty()) {
    throw Error(fmt::format("{} gives no test", name),
                to_lowercase(context.switches.get_text("TestGoal")) == "requirements"
                    ? "no step on the way to an accepting state captures a requirement"
                    : "a test takes at least one step, and ends where the machine accepts");
  }
  if (!should_warn || formats::has_checks(suite)) return;
  const bool lacks_model = context.slicer.running_models == 0 && !context.slicer.script.get_models().empty();
  command.warnings.add({}, fmt::format("the tests of {} check nothing", name),
                       lacks_model ? "let a model say what is right, as in 'SCENARIO || construct model program'"
                                   : "let a rule return a value, or add cordon::observe to the model");
}

}  // namespace cordon::app

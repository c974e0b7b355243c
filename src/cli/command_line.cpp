#include "cli/command_line.hpp"

#include "cli/command_line_parser.hpp"
#include "support/interrupt.hpp"
#include "value/json.hpp"

namespace cordon::cli {
namespace {

/// Throws an Error if `name` is neither an option nor a command. CLI11's own message would suggest nothing.
void require_command(const CommandLineParser& command_line, const std::string& name) {
  std::vector<std::string> names;
  for (const CLI::App* command : command_line.parser.get_subcommands({})) names.push_back(command->get_name());
  if (!name.starts_with('-') && !std::ranges::contains(names, name))
    throw Error("there is no command '" + name + "'", suggest_name(name, names, "'cordon --help' lists them"));
}

/// Returns the summary of a command that ended with `diagnostics` before it had one of its own.
Json make_error_summary(const std::vector<Diagnostic>& diagnostics) {
  Json summary{{"errors", std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity)},
               {"diagnostics", Json::array()}};
  for (const auto& [severity, range, message, hint] : diagnostics) {
    constexpr std::array severity_names{"error", "warning", "note"};
    Json json{{"severity", severity_names.at(std::to_underlying(severity))}, {"message", message}};
    if (!hint.empty()) json["hint"] = hint;
    if (range) json.update({{"file", range->file}, {"line", range->line}});
    if (range && range->column) json["column"] = *range->column;
    summary["diagnostics"].push_back(std::move(json));
  }
  return summary;
}

/// Creates `console` once the arguments are parsed.
ExitCode parse_and_execute(std::vector<std::string> arguments, std::ostream& out, std::ostream& errors,
                           std::optional<StreamConsole>& console) {
  CommandLineParser command_line;
  if (arguments.empty()) {
    errors << command_line.parser.help();
    return ExitCode::BadInput;
  }
  require_command(command_line, arguments.front());
  try {
    std::ranges::reverse(arguments);  // CLI11 consumes the arguments from the back.
    command_line.parser.parse(std::move(arguments));
  } catch (const CLI::Success& request) {  // This is --help or --version.
    command_line.parser.exit(request, out, errors);
    return ExitCode::Success;
  } catch (const CLI::ParseError& error) {
    throw Error(error.what(), "add --help to see the options");
  }
  if (!command_line.execute_command) {
    const std::vector<CommandHelp> help = command_line.collect_help();
    out << (command_line.manual_format == "man" ? render_man_page(help, command_line.parser.get_footer())
                                                : render_bash_completion(help));
    return ExitCode::Success;
  }

  install_interrupt_handler();
  app::CommandContext context(command_line.common_options, console.emplace(command_line.console_options, out, errors));
  const ExitCode exit_code = command_line.execute_command(context);
  if (!out.flush()) throw Error("cannot write to standard output", "its disk may be full");
  return exit_code;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments, std::ostream& out, std::ostream& errors) {
  const bool is_json = std::ranges::contains(arguments, std::string_view("--json"));
  std::optional<StreamConsole> console;
  const auto report_error = [&](const Error& error) {
    errors << render_error(error) << '\n';
    if (is_json && !(console && console->has_printed_summary()))
      out << serialize_json(make_error_summary(error.diagnostics)) << '\n';
    return std::to_underlying(error.exit_code);
  };
  try {
    return std::to_underlying(parse_and_execute(std::move(arguments), out, errors, console));
  } catch (const Error& error) {
    return report_error(error);
  } catch (const std::bad_alloc&) {
    return report_error(Error(ExitCode::Incomplete, "out of memory", "slice the machine further, or lower StateBound"));
  } catch (const std::exception& error) {
    return report_error(Error(error.what()));
  }
}

}  // namespace cordon::cli

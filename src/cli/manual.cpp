#include "cli/manual.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/text.hpp"

namespace cordon::cli {
namespace {

constexpr const char* completion_template =
    R"(# Completion for cordon, in bash; and in zsh after `autoload bashcompinit && bashcompinit`.
_cordon() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=
  if ((COMP_CWORD == 1)); then
    choices='{commands} --help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{options}    esac
  elif ((COMP_CWORD == 3)) && [[ -d ${{COMP_WORDS[2]}} ]]; then
    # Read from the scripts, since opening a project would compile and run its code.
    choices=$(sed -n 's/^[[:space:]]*machine[[:space:]]\{{1,\}}\([[:alnum:]_]*\).*/\1/p' "${{COMP_WORDS[2]}}"/*.cord 2> /dev/null)
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}}
complete -o default -F _cordon cordon
)";

std::string escape_roff(std::string text) {
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  return "\\&" + text;
}

}  // namespace

std::string render_man_page(const std::vector<CommandHelp>& commands, const std::string& footer) {
  std::string page =
      ".TH CORDON 1 \"\" \"cordon " CORDON_VERSION
      "\"\n.SH NAME\ncordon \\- model-based testing for C++\n"
      ".SH SYNOPSIS\n.B cordon\n.I COMMAND PATH\n[\\fIMACHINE\\fR] [\\fIoptions\\fR]\n.SH DESCRIPTION\n"
      "Cordon slices a C++ model with scenarios, and draws, checks and tests the slice.\n"
      "Opening a project compiles and runs its C++.\nThe manual and the samples are in share/doc/cordon.\n.PP\n" +
      escape_roff(footer) + "\n.SH COMMANDS\n";
  const auto format_options = [](const CommandHelp& command, bool is_shared_section) {
    return join_strings(command.options, "", [&](const CommandHelp::Option& option) {
      if (option.is_shared != is_shared_section || option.names.starts_with("-h,")) return std::string();
      return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", escape_roff(join_strings(split_string(option.names, ","))),
                         option.takes_value ? " \\fIVALUE\\fR" : "", escape_roff(option.description));
    });
  };
  for (const CommandHelp& command : commands)
    page += fmt::format(".SS {}\n{}.\n{}\n{}", command.name, escape_roff(command.description),
                        escape_roff(command.example), format_options(command, false));
  return page + ".SH OPTIONS OF EVERY COMMAND\n" + format_options(commands.front(), true);
}

std::string render_bash_completion(const std::vector<CommandHelp>& commands) {
  const std::string options = join_strings(commands, "", [](const CommandHelp& command) {
    std::string names;
    for (const CommandHelp::Option& option : command.options)
      names += option.names.starts_with('-') ? option.names + ',' : "";
    return fmt::format("      {}) choices='{}' ;;\n", command.name, join_strings(split_string(names, ","), " "));
  });
  return fmt::format(
      completion_template,
      fmt::arg("commands", join_strings(commands, " ", [](const CommandHelp& command) { return command.name; })),
      fmt::arg("options", options));
}

}  // namespace cordon::cli

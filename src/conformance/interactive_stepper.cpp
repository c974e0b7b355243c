#include "conformance/interactive_stepper.hpp"

#include <fmt/format.h>

#include <charconv>

#include "support/text.hpp"

namespace cordon::conformance {
namespace {

/// Removes each of `separators` from `text`, and the white space around them and at both ends.
std::string trim_input(std::string_view text, std::string_view separators) {
  return join_strings(split_string(text, separators), "");
}

Steppable::Reply execute_line(Steppable& target, const std::string& line) {
  if (target.prefers_steps_to_commands() && target.has_step(line)) return target.execute_step(line);
  if (line == "quit" || line == "q") return {};
  if (line == "undo" || line == "u") return target.can_undo() ? target.undo_step() : "there is nothing to undo\n";
  if (line.empty() || line == "all") return target.list_steps(line == "all");
  if (line == "trace") return target.format_trace();
  if (line == "help") return target.get_help();

  const auto [command, argument] = split_command(line);
  std::optional<std::string> text;
  if (line == "state") text = target.format_state();
  if (command == "save") text = target.save_walk(argument);
  if (text) return text;

  if (target.has_step(line)) return target.execute_step(line);
  return fmt::format("'{}' is no step here. {}", escape_unprintable(line), target.get_help());
}

}  // namespace

void StepMenu::add_item(std::string_view item_text) { text_ += fmt::format("{:4}. {}\n", ++item_count_, item_text); }

void StepMenu::add_omission(std::size_t omitted_count, std::string_view noun) {
  text_ += fmt::format("      and {} more{}{}; 'all' lists them\n", omitted_count, noun.empty() ? "" : " ", noun);
}

std::optional<std::uint32_t> parse_menu_choice(std::string_view text, std::size_t item_count) {
  std::uint32_t number = 0;
  const char* const end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data(), end, number).ptr == end;
  if (!is_number || number < 1 || number > item_count) return {};
  return number - 1;
}

CommandLine split_command(const std::string& line) {
  const std::string command = line.substr(0, line.find_first_of(" \t{"));
  return {command, trim_input(line.substr(command.size()), "\n")};
}

void run_stepper_loop(Steppable& target, std::function_ref<std::optional<std::string>(const std::string&)> read_line) {
  Steppable::Reply reply = target.begin_session();
  while (reply) {
    const std::optional<std::string> line = read_line(*reply + "> ");
    if (!line) return;
    reply = execute_line(target, trim_input(*line, "\r"));
  }
}

}  // namespace cordon::conformance

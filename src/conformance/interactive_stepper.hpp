#pragma once

// The read-eval-print loop of `cordon step`, for models and for diagrams.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace cordon::conformance {

/// Is what the loop steps through. Each text that its functions return is shown as it is, and so ends with a newline.
class Steppable {
 public:
  /// Holds the text to show before the next prompt, or nothing if the session must end.
  using Reply = std::optional<std::string>;

  virtual ~Steppable() = default;

  virtual std::string get_help() const = 0;
  /// Returns whether a line that names both a step and a command, such as "undo", means the step.
  virtual bool prefers_steps_to_commands() const = 0;
  virtual Reply begin_session() = 0;

  /// Returns the menu of the enabled steps, which may be abridged unless `should_list_all` is set.
  virtual std::string list_steps(bool should_list_all) = 0;
  virtual bool has_step(const std::string& line) = 0;
  /// Takes the step that `line` names. has_step() must hold for it.
  virtual Reply execute_step(const std::string& line) = 0;
  virtual bool can_undo() = 0;
  virtual Reply undo_step() = 0;
  virtual std::string format_trace() = 0;

  // These two return nothing if the command does not apply, in which case the loop rejects the line.
  virtual std::optional<std::string> format_state() = 0;
  virtual std::optional<std::string> save_walk(const std::string& argument) = 0;
};

/// Builds the text of a menu whose items are numbered from 1.
class StepMenu {
 public:
  void add_item(std::string_view item_text);
  /// Adds a line that says how many items are omitted. `noun` may be empty.
  void add_omission(std::size_t omitted_count, std::string_view noun = {});
  const std::string& get_text() const { return text_; }

 private:
  std::string text_;
  std::size_t item_count_ = 0;
};

/// Returns the index of the item whose number is `text`, in a menu of `item_count` items.
std::optional<std::uint32_t> parse_menu_choice(std::string_view text, std::size_t item_count);

struct CommandLine {
  std::string command;
  std::string argument;
};

/// Splits `line` before its first space, tab or opening brace, and trims the second part.
CommandLine split_command(const std::string& line);

/// Executes the user's lines on `target` until the user quits, the input ends or `target` ends the session.
/// `read_line` shows its argument and returns the next line, or nothing at the end of the input.
void run_stepper_loop(Steppable& target, std::function_ref<std::optional<std::string>(const std::string&)> read_line);

}  // namespace cordon::conformance

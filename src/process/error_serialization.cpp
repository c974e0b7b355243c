#include "process/error_serialization.hpp"

namespace cordon::inline process {
namespace {

/// Appends each field that it is given. A number takes 8 bytes, and a string is its size followed by its bytes.
struct FieldWriter {
  template <class Number>
  void transfer(Number& number) {
    const auto encoded = static_cast<std::uint64_t>(number);
    bytes.append(reinterpret_cast<const char*>(&encoded), sizeof encoded);
  }
  void transfer(std::string& text) {
    std::size_t size = text.size();
    transfer(size);
    bytes += text;
  }

  std::string bytes;
};

/// Overwrites each field that it is given with what FieldWriter wrote for it.
struct FieldReader {
  template <class Number>
  void transfer(Number& number) {
    std::uint64_t encoded = 0;
    consume_bytes(sizeof encoded).copy(reinterpret_cast<char*>(&encoded), sizeof encoded);
    number = static_cast<Number>(encoded);
  }
  void transfer(std::string& text) {
    std::size_t size = 0;
    transfer(size);
    text = consume_bytes(size);
  }
  std::string_view consume_bytes(std::size_t size) {
    is_truncated = is_truncated || size > bytes.size();
    const std::string_view prefix = bytes.substr(0, size);
    bytes.remove_prefix(prefix.size());
    return prefix;
  }

  std::string_view bytes;
  bool is_truncated = false;
};

/// Transfers whether `field` has a value, and returns that.
template <class Archive, class T>
bool transfer_presence(Archive& archive, std::optional<T>& field) {
  bool has_value = field.has_value();
  archive.transfer(has_value);
  if (has_value && !field) field = T{};
  return has_value;
}

/// Lists the fields once for both directions. The structured bindings fail to compile if a field is added.
template <class Archive>
void transfer_diagnostic(Archive& archive, Diagnostic& diagnostic) {
  auto& [severity, range, message, hint] = diagnostic;
  archive.transfer(severity);
  archive.transfer(message);
  archive.transfer(hint);
  if (!transfer_presence(archive, range)) return;

  auto& [file, line, column, excerpt] = *range;
  archive.transfer(file);
  archive.transfer(line);
  if (transfer_presence(archive, column)) archive.transfer(*column);
  if (!transfer_presence(archive, excerpt)) return;

  auto& [text, range_offset, range_width] = *excerpt;
  archive.transfer(text);
  archive.transfer(range_offset);
  archive.transfer(range_width);
}

}  // namespace

std::string serialize_error(const Error& error) {
  FieldWriter writer;
  ExitCode exit_code = error.exit_code;
  writer.transfer(exit_code);
  for (Diagnostic diagnostic : error.diagnostics) transfer_diagnostic(writer, diagnostic);
  return std::move(writer.bytes);
}

std::optional<Error> deserialize_error(std::string_view bytes) {
  FieldReader reader{bytes};
  ExitCode exit_code{};
  reader.transfer(exit_code);
  std::vector<Diagnostic> diagnostics;
  while (!reader.bytes.empty()) transfer_diagnostic(reader, diagnostics.emplace_back());
  if (reader.is_truncated || diagnostics.empty()) return {};
  return Error(exit_code, std::move(diagnostics));
}

}  // namespace cordon::inline process

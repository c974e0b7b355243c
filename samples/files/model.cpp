// What POSIX promises of open, write, pread and close, for one file name.

#include <cordon/model.hpp>
#include <map>
#include <optional>
#include <string>

#include "types.hpp"

using File = cordon::Handle<"File">;

struct Opened {
  Access access = Access::Read;
  bool append = false;
  unsigned offset = 0;
};

struct [[=cordon::model()]] Disk {
  std::optional<std::string> content;
  std::map<File, Opened> opened;

  [[=cordon::rule()]] std::optional<File> Open(Options options) {
    if (!content && !options.create) {
      cordon::capture("OPEN-MISSING");
      return std::nullopt;
    }
    if (content && options.exclusive) {
      cordon::capture("OPEN-EXCLUSIVE");
      return std::nullopt;
    }
    if (options.truncate && !content.value_or("").empty()) cordon::capture("OPEN-TRUNCATE");
    if (!content || options.truncate) content = "";
    const auto file = cordon::fresh<File>();
    opened[file] = {options.access, options.append};
    return file;
  }

  [[=cordon::rule()]] bool Write(File file, const std::string& text) {
    Opened& place = opened.at(file);
    if (place.access == Access::Read) {
      cordon::capture("WRITE-DENIED");
      return false;
    }
    std::string bytes = content.value_or("");
    if (place.append && place.offset != bytes.size()) cordon::capture("WRITE-APPEND");
    if (place.append) place.offset = bytes.size();
    bytes.resize(std::max<std::size_t>(bytes.size(), place.offset));
    content = bytes.replace(place.offset, text.size(), text);
    place.offset += text.size();
    return true;
  }

  [[=cordon::rule()]] std::optional<std::string> ReadAll(File file) const {
    if (opened.at(file).access != Access::Write) return content;
    cordon::capture("READ-DENIED");
    return std::nullopt;
  }

  [[=cordon::rule()]] void Close(File file) { opened.erase(file); }

  [[=cordon::observe()]] std::size_t Size() const { return content.value_or("").size(); }
  [[=cordon::accepting()]] bool AllClosed() const { return opened.empty(); }
};

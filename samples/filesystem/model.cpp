// What std::filesystem does to a small tree of directories and files, with libstdc++ on Linux.

#include <algorithm>
#include <cordon/model.hpp>
#include <string>

#include "types.hpp"

using Path = std::string;

struct [[=cordon::model()]] Tree {
  Listing entries;

  [[=cordon::rule()]] Error CreateDirectory(const Path& path) {
    if (Reach(path) != Error::None) return Reach(path);
    if (IsFile(path)) return Error::Exists;
    entries[path] = std::nullopt;
    return Error::None;
  }

  [[=cordon::rule()]] Error Write(const Path& path, const std::string& text) {
    if (Reach(path) != Error::None) return Reach(path);
    if (IsFolder(path)) return Error::IsFolder;
    entries[path] = text;
    return Error::None;
  }

  [[=cordon::rule()]] Error Remove(const Path& path) {
    if (Reach(path) == Error::NotFolder) return Error::NotFolder;
    if (HasChildren(path)) return Error::NotEmpty;
    entries.erase(path);
    return Error::None;
  }

  [[=cordon::rule()]] Error RemoveAll(const Path& path, int& count) {
    count = -1;
    if (Reach(path) == Error::NotFolder) return Error::NotFolder;
    count = static_cast<int>(Cut(path).size());
    return Error::None;
  }

  [[=cordon::rule()]] Error Rename(const Path& from, const Path& to) {
    if (Reach(from) != Error::None) return Reach(from);
    if (Reach(to) != Error::None) return Reach(to);
    if (!entries.contains(from)) return Error::Missing;
    if (from == to) return Error::None;
    if (Inside(to, from)) return Error::Invalid;
    if (Inside(from, to)) return Error::NotEmpty;
    if (IsFile(from) && IsFolder(to)) return Error::IsFolder;
    if (IsFolder(from) && IsFile(to)) return Error::NotFolder;
    if (HasChildren(to)) return Error::NotEmpty;
    for (const auto& [path, text] : Cut(from)) entries[to + path.substr(from.size())] = text;
    return Error::None;
  }

  [[=cordon::rule()]] Error CopyFile(const Path& from, const Path& to, bool overwrite) {
    if (Reach(from) != Error::None) return Reach(from);
    if (!entries.contains(from)) return Error::Missing;
    if (IsFolder(from) || IsFolder(to)) return Error::Invalid;
    if (Reach(to) != Error::None) return Reach(to);
    if (IsFile(to) && (from == to || !overwrite)) return Error::Exists;
    entries[to] = entries.at(from);
    return Error::None;
  }

  [[=cordon::observe()]] Listing List() const { return entries; }

  // Rename can nest directories without end.
  [[=cordon::filter()]] bool TwoDeep() const {
    return std::ranges::all_of(entries, [](const auto& entry) { return std::ranges::count(entry.first, '/') < 2; });
  }

  static bool Inside(const Path& path, const Path& directory) { return path.starts_with(directory + '/'); }
  bool IsFile(const Path& path) const { return entries.contains(path) && entries.at(path); }
  bool IsFolder(const Path& path) const { return entries.contains(path) && !entries.at(path); }
  bool HasChildren(const Path& path) const {
    return std::ranges::any_of(entries, [&](const auto& entry) { return Inside(entry.first, path); });
  }

  // The error on the way to the path's parent.
  Error Reach(const Path& path) const {
    const Path parent = path.substr(0, path.find('/'));
    if (parent == path || IsFolder(parent)) return Error::None;
    return IsFile(parent) ? Error::NotFolder : Error::Missing;
  }

  // Takes out the path and all that is inside it.
  Listing Cut(const Path& path) {
    Listing cut;
    for (const auto& [other, text] : std::exchange(entries, {})) {
      (other == path || Inside(other, path) ? cut : entries)[other] = text;
    }
    return cut;
  }
};

// A REST service for notes. It invents their ids.

#include <cordon/model.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>

using Note = cordon::Handle<"Note">;

struct [[=cordon::model()]] Notes {
  std::map<Note, std::string> texts;
  std::optional<Note> gone;  // the last one that was deleted, so that tests ask for it too

  bool HasRoom() const { return texts.size() < 2; }

  [[=cordon::rule(), =cordon::when(&Notes::HasRoom)]] Note Post(const std::string& text) {
    return texts.emplace(cordon::fresh<Note>(), text).first->first;
  }

  [[=cordon::rule()]] int Get(Note note, std::string& text) const {
    if (!texts.contains(note)) return 404;
    text = texts.at(note);
    return 200;
  }

  [[=cordon::rule()]] int Put(Note note, const std::string& text) {
    if (!texts.contains(note)) return 404;
    texts[note] = text;
    return 204;
  }

  [[=cordon::rule()]] int Delete(Note note) {
    if (texts.erase(note) == 0) return 404;
    gone = note;
    return 204;
  }

  [[=cordon::observe()]] std::set<Note> List() const {
    std::set<Note> notes;
    for (const auto& [note, text] : texts) notes.insert(note);
    return notes;
  }
};

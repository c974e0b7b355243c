// Models a settings store as nested maps of strings. There are N settings, and each has one of two values.
#include <cordon/model.hpp>
#include <map>
#include <string>

#ifndef N
#define N 4
#endif

struct Settings {
  using Text = const std::string&;
  std::map<std::string, std::map<std::string, std::string>> sections;

  void Set(Text section, Text key, Text value) { sections[section][key] = value; }
  void Unset(Text section, Text key) {
    sections[section].erase(key);
    if (sections[section].empty()) sections.erase(section);
  }
  std::string Get(Text section, Text key) const { return Has(section, key) ? sections.at(section).at(key) : ""; }

  bool Has(Text section, Text key) const { return sections.contains(section) && sections.at(section).contains(key); }
  bool Exists(Text section, Text key, Text /*value*/) const {
    return (3 * (section.back() - 'a')) + (key.back() - 'a') < N;
  }
};

CORDON_FIELDS(Settings, sections);
CORDON_MODEL(Settings, cordon::rule<&Settings::Set>("Set(section, key, value)").when<&Settings::Exists>(),
             cordon::rule<&Settings::Unset>("Unset(section, key)").when<&Settings::Has>(),
             cordon::rule<&Settings::Get>("Get(section, key)"));

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cordon::inline support {

/// A regular expression in Perl's syntax, over the characters of UTF-8 text. It hides Boost.Regex, which takes ten
/// seconds to compile in each unit that uses it. The constructor throws std::runtime_error for an invalid pattern.
class Regex {
 public:
  /// Both views point into the text that was searched.
  struct Match {
    std::string_view text;
    std::string_view first_group;  ///< It is empty if the group did not match.
  };

  explicit Regex(const std::string& pattern);

  bool is_found_in(std::string_view text) const;
  std::vector<Match> find_all(std::string_view text) const;
  /// `replacement` may refer to groups, as in "$1".
  std::string replace_all(std::string_view text, const std::string& replacement) const;

 private:
  struct Implementation;

  std::shared_ptr<const Implementation> implementation_;
};

}  // namespace cordon::inline support

#pragma once

#include <cordon/abi/buffer.hpp>
#include <cordon/abi/type.hpp>

#include "bpmn/engine/token_store.hpp"

namespace cordon::bpmn {

inline constexpr Type boolean_type{.kind = Type::Kind::Bool, .name = "bool", .size = 1};
inline constexpr Type string_type{.kind = Type::Kind::String, .name = "std::string"};

/// A fault in the step that led to a state.
struct StepProblem {
  enum class Kind : std::uint8_t { Overlap, Unsynchronised, NoOutgoingFlow, Livelock, Incident, Unsupported, Uncaught };

  /// Returns whether the process cannot continue.
  bool is_fatal() const { return kind >= Kind::NoOutgoingFlow; }
  auto operator<=>(const StepProblem&) const = default;

  Kind kind = Kind::Overlap;
  std::uint32_t element_index = 0;
  std::string text = {};
};

/// A state of a diagram: its tokens, and the problems of the last step.
struct Marking {
  bool is_blocked() const { return std::ranges::any_of(problems, &StepProblem::is_fatal); }
  /// An uncaught error end event counts as an end, since a caller may catch it.
  bool has_ended() const {
    return has_started && tokens.empty() && std::ranges::none_of(problems, [](const StepProblem& item) {
             return item.is_fatal() && item.kind != StepProblem::Kind::Uncaught;
           });
  }

  std::vector<StepProblem> problems;
  bool has_started = false;
  std::vector<Token> tokens;
};

/// Owns the Type of a packed Marking.
class MarkingType {
 public:
  explicit MarkingType(const Diagram& diagram);
  const Type* get_type() const { return &types_.back(); }

 private:
  std::deque<std::string> names_;
  std::deque<std::vector<Member>> members_;
  std::deque<Type> types_;
};

/// Packs markings canonically: two that differ only in the ids and the order of their tokens have equal bytes.
class MarkingCodec {
 public:
  explicit MarkingCodec(const Diagram& diagram);

  /// Computes the canonical order of `tokens` for the next `pack_marking`. Returns the duplicates: each token that has
  /// the same element, role and parent as an earlier one.
  const std::vector<const Token*>& sort_tokens(const std::vector<Token>& tokens);
  void pack_marking(const std::vector<StepProblem>& problems, Buffer<char>& out) const;
  /// Numbers the tokens from 1, in canonical order. Their variables are null unless `should_unpack_variables`.
  void unpack_marking(Bytes bytes, Marking& marking, bool should_unpack_variables);

 private:
  std::size_t get_position_index(const Token& token) const;
  void add_children(TokenId parent, std::uint32_t depth);
  std::string compute_subtree_signature(const Token& token) const;

  Elements elements_;
  std::vector<std::pair<std::uint64_t, const Token*>> tokens_by_parent_;
  std::vector<std::pair<const Token*, std::uint32_t>> ordered_tokens_;  ///< They are in preorder, with their depths.
  std::vector<const Token*> duplicate_tokens_;
  std::vector<TokenId> ancestors_;
};

/// These functions append a count or a String in the packed encoding.
void append_count(Buffer<char>& out, std::size_t count);
void append_text(Buffer<char>& out, std::string_view text);

/// Exchanges single and double quotes in `text`, so that JSON needs fewer escapes in a Cord string. It is its own
/// inverse.
std::string swap_quotes(std::string text);

}  // namespace cordon::bpmn

#include "bpmn/analysis/marking.hpp"

#include "value/packing.hpp"

namespace cordon::bpmn {
namespace {

using TypeKind = Type::Kind;

constexpr Type count_value_type{
    .kind = TypeKind::Integer, .name = "int", .size = sizeof(std::uint32_t), .is_signed = true};

std::string serialize_variables(const VariableValue& data) {
  return data.dump(-1, ' ', false, VariableValue::error_handler_t::replace);
}

}  // namespace

void append_count(Buffer<char>& out, std::size_t count) {
  if (count + Type::small_integer_bias < Type::large_integer_marker) {
    out.push_back(static_cast<char>(count + Type::small_integer_bias));
    return;
  }
  std::string packed;
  pack_count(count, packed);
  out.append(packed.data(), packed.size());
}

void append_text(Buffer<char>& out, std::string_view text) {
  append_count(out, text.size());
  out.append(text.data(), text.size());
}

std::string swap_quotes(std::string text) {
  for (char& c : text) {
    if (c == '"') {
      c = '\'';
    } else if (c == '\'') {
      c = '"';
    }
  }
  return text;
}

MarkingType::MarkingType(const Diagram& diagram) {
  const auto add_type = [&](TypeKind kind, const char* name, std::vector<Member> members) {
    return &types_.emplace_back(kind, name, kind == TypeKind::Enum ? sizeof(std::uint32_t) : 0, false, false,
                                members_.emplace_back(std::move(members)));
  };
  const auto add_list_type = [&](const Type* item) {
    return add_type(TypeKind::Sequence, "std::vector", {{"", item}});
  };
  const auto add_enum_type = [&](const std::vector<std::string>& names) {
    std::vector<Member> constants;
    constants.reserve(names.size());
    for (const std::string& name : names)
      constants.push_back({names_.emplace_back(name).c_str(), nullptr, static_cast<std::int64_t>(constants.size())});
    return add_type(TypeKind::Enum, "", std::move(constants));
  };
  // A position combines a Token::Role with an element; see MarkingCodec::get_position_index.
  std::vector<std::string> position_names;
  for (const std::string role : {"", "all ", "await ", "undo ", "stuck "}) {
    for (const Element& element : diagram.elements) position_names.push_back(role + element.id);
  }
  const Type* const position_type = add_enum_type(position_names);
  const Type* const problem_type = add_type(
      TypeKind::Tuple, "std::tuple",
      {{"", add_enum_type({"overlap", "unsynchronised", "no way", "endless", "incident", "unrunnable", "uncaught"})},
       {"", position_type},
       {"", &string_type}});
  const Type* const entry_type = add_type(TypeKind::Tuple, "std::pair", {{"", &count_value_type}, {"", &string_type}});
  add_type(TypeKind::Struct, "Process",
           {{"problems", add_list_type(problem_type)},
            {"started", &boolean_type},
            {"tokens", add_list_type(position_type)},
            {"depths", add_list_type(&count_value_type)},
            {"variables", add_type(TypeKind::Map, "std::map", {{"", entry_type}})}});
}

MarkingCodec::MarkingCodec(const Diagram& diagram) {
  for (const Element& element : diagram.elements) elements_.push_back(&element);
}

std::size_t MarkingCodec::get_position_index(const Token& token) const {
  return (static_cast<std::size_t>(token.role) * elements_.size()) + token.element->index;
}

std::string MarkingCodec::compute_subtree_signature(const Token& token) const {
  std::multiset<std::string> child_signatures;
  for (const auto& [key, other] : tokens_by_parent_) {
    if (other->parent_id == token.id) child_signatures.insert(compute_subtree_signature(*other));
  }
  std::string text =
      std::to_string(get_position_index(token)) + (token.variables ? serialize_variables(*token.variables) : "") + '(';
  for (const std::string& item : child_signatures) text += item;
  return text + ')';
}

const std::vector<const Token*>& MarkingCodec::sort_tokens(const std::vector<Token>& tokens) {
  tokens_by_parent_.clear();
  ordered_tokens_.clear();
  duplicate_tokens_.clear();
  for (const Token& token : tokens)
    tokens_by_parent_.emplace_back((std::uint64_t{token.parent_id} << 32U) | get_position_index(token), &token);
  std::ranges::sort(tokens_by_parent_);
  // Siblings at the same position are ordered by the content of their subtrees.
  for (auto first = tokens_by_parent_.begin(), last = first; first != tokens_by_parent_.end(); first = last) {
    for (++last; last != tokens_by_parent_.end() && last->first == first->first; ++last)
      duplicate_tokens_.push_back(last->second);
    if (last - first == 1) continue;
    std::multimap<std::string, const Token*> tokens_by_signature;
    for (auto item = first; item != last; ++item)
      tokens_by_signature.emplace(compute_subtree_signature(*item->second), item->second);
    for (const auto& [text, token] : tokens_by_signature) first++->second = token;
  }
  add_children(0, 0);
  return duplicate_tokens_;
}

void MarkingCodec::add_children(TokenId parent, std::uint32_t depth) {
  if (tokens_by_parent_.empty() || tokens_by_parent_.back().second->parent_id < parent) return;
  auto child = std::ranges::lower_bound(tokens_by_parent_, std::uint64_t{parent} << 32U, {},
                                        [](const auto& entry) { return entry.first; });
  for (; child != tokens_by_parent_.end() && child->second->parent_id == parent; ++child) {
    ordered_tokens_.emplace_back(child->second, depth);
    add_children(child->second->id, depth + 1);
  }
}

void MarkingCodec::pack_marking(const std::vector<StepProblem>& problems, Buffer<char>& out) const {
  append_count(out, problems.size());
  for (const StepProblem& problem : problems) {
    append_count(out, static_cast<std::size_t>(problem.kind));
    append_count(out, problem.element_index);
    append_text(out, problem.text);
  }
  out.push_back(1);
  append_count(out, ordered_tokens_.size());
  for (const auto& [token, depth] : ordered_tokens_) append_count(out, get_position_index(*token));
  append_count(out, ordered_tokens_.size());
  for (const auto& [token, depth] : ordered_tokens_) append_count(out, depth);
  append_count(
      out, std::ranges::count_if(ordered_tokens_, [](const auto& entry) { return entry.first->variables != nullptr; }));
  for (std::size_t i = 0; i < ordered_tokens_.size(); ++i) {
    if (!ordered_tokens_[i].first->variables) continue;
    append_count(out, i);
    append_text(out, swap_quotes(serialize_variables(*ordered_tokens_[i].first->variables)));
  }
}

void MarkingCodec::unpack_marking(Bytes bytes, Marking& marking, bool should_unpack_variables) {
  marking.problems.resize(unpack_count(bytes));
  for (StepProblem& problem : marking.problems)
    problem = {static_cast<StepProblem::Kind>(unpack_count(bytes)), static_cast<std::uint32_t>(unpack_count(bytes)),
               std::string(unpack_sized_bytes(bytes))};
  marking.has_started = bytes.front() != 0;
  bytes.remove_prefix(1);
  std::vector<Token>& tokens = marking.tokens;
  tokens.resize(unpack_count(bytes));
  TokenId id = 0;
  for (Token& token : tokens) {
    const std::size_t position_index = unpack_count(bytes);
    token = {elements_[position_index % elements_.size()], static_cast<Token::Role>(position_index / elements_.size()),
             ++id};
  }
  unpack_count(bytes);
  for (Token& token : tokens) {
    ancestors_.resize(unpack_count(bytes));
    token.parent_id = ancestors_.empty() ? 0 : ancestors_.back();
    token.instance_id = token.element->scope == nullptr ? token.id : tokens[token.parent_id - 1].instance_id;
    ancestors_.push_back(token.id);
  }
  for (std::size_t count = should_unpack_variables ? unpack_count(bytes) : 0; count > 0; --count) {
    Token& token = tokens[unpack_count(bytes)];
    token.variables =
        std::make_shared<VariableValue>(VariableValue::parse(swap_quotes(std::string(unpack_sized_bytes(bytes)))));
  }
}

}  // namespace cordon::bpmn

#pragma once

#include <vector>

#include "support/source.hpp"

namespace cordon::dsl {

/// A node of Cord's syntax tree. The comment on a kind is the grammar of its children: brackets mark an optional child,
/// and dots a repeated one.
struct SyntaxNode {
  enum class Kind : std::uint8_t {
    Token,  ///< A Token is a keyword or an operator, and has no children.
    Name,
    DottedName,  ///< Name...
    TypeName,    ///< DottedName [TypeArguments] Token...
    TypeArguments,

    Number,
    String,
    VerbatimString,
    Character,
    Conditional,  ///< condition then else
    Binary,       ///< operand (Token operand)...
    Unary,        ///< Token operand
    Cast,         ///< TypeName operand
    Chain,        ///< operand (Name | Arguments | Index)...
    Index,
    Arguments,
    NamedArgument,     ///< Name value
    DirectedArgument,  ///< Token value
    Arrow,             ///< key value
    New,               ///< [TypeName] [Arguments] [Items]
    Items,             ///< (value | Range | Arrow)..., written in braces
    List,              ///< value..., written in square brackets
    Range,
    Instances,

    Block,
    If,          ///< condition then [else]
    Local,       ///< TypeName (Name | NamedArgument)...
    Assignment,  ///< target Token [value]
    Condition,   ///< condition, written in `(. .)`
    In,          ///< target domain
    Where,       ///< (Block | Condition | In)...

    Parallel,  ///< operand (Token operand)...
    Permutation,
    Choice,
    Sequence,    ///< operand ([Token] operand)..., where the Token is `->`
    CodePrefix,  ///< code behaviour
    Postfix,     ///< behaviour (Token | Count | code)...
    Count,       ///< minimum [Token [maximum]]
    Negation,
    AnySequence,
    Empty,
    Invocation,  ///< Token... DottedName [Arguments] [Method] [Result]
    Method,      ///< Name [Arguments]
    Result,
    Let,        ///< Parameter... [Where] behaviour
    Bind,       ///< Invocation... behaviour
    Construct,  ///< Keywords [From] Setting... [With] [Body]
    Keywords,
    From,
    With,
    Body,

    Script,
    Config,      ///< Name [Parents] clause...
    Machine,     ///< Name Parameter... [Parents] Setting... Body
    Parents,     ///< Name...
    Setting,     ///< Name value
    Action,      ///< Token... [TypeName] DottedName Parameter... [Where]
    AllActions,  ///< Token... DottedName
    Parameter,   ///< [Token] TypeName [Name]
    Domain,      ///< TypeName value
    Bound,       ///< TypeName value
  };

  Kind kind = Kind::Empty;
  SourceRange span;
  std::vector<SyntaxNode> children;

  bool is(Kind other) const { return kind == other; }
  std::string_view get_text() const { return span.get_text(); }
  const SyntaxNode& operator[](std::size_t index) const { return children[index]; }
  /// Returns the first child of kind `child_kind`, or null.
  const SyntaxNode* find(Kind child_kind) const;
  std::vector<const SyntaxNode*> find_all(Kind child_kind) const;
  bool has_token(std::string_view token) const;
  /// Returns the text of a Name without its `@`, or of a DottedName without its white space and comments.
  std::string get_name() const;
};

/// Parses a script file into a Script node. Throws an Error at the first syntax error.
SyntaxNode parse_script(const Source& source);
/// Parses embedded code without its `{. .}` into a Block node. Throws an Error at the first syntax error.
SyntaxNode parse_statements(const Source& source);
/// Parses a behaviour that stands alone, as on the command line. Throws an Error at the first syntax error.
SyntaxNode parse_behaviour(const Source& source);

}  // namespace cordon::dsl

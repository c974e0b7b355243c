#include "dsl/syntax.hpp"

#include <catch2/catch.hpp>
#include <map>

#include "catch_diagnostic.hpp"
#include "dsl/implicit_syntax.hpp"

using namespace cordon;
using dsl::SyntaxNode;

namespace {

std::string get_kind_name(SyntaxNode::Kind kind) {
#define KIND(name)                \
  {                               \
    SyntaxNode::Kind::name, #name \
  }
  static const std::map<SyntaxNode::Kind, std::string> names{KIND(TypeName),
                                                             KIND(TypeArguments),
                                                             KIND(Conditional),
                                                             KIND(Binary),
                                                             KIND(Unary),
                                                             KIND(Cast),
                                                             KIND(Chain),
                                                             KIND(Index),
                                                             KIND(Arguments),
                                                             KIND(NamedArgument),
                                                             KIND(DirectedArgument),
                                                             KIND(Arrow),
                                                             KIND(New),
                                                             KIND(Items),
                                                             KIND(List),
                                                             KIND(Range),
                                                             KIND(Block),
                                                             KIND(If),
                                                             KIND(Local),
                                                             KIND(Assignment),
                                                             KIND(Condition),
                                                             KIND(In),
                                                             KIND(Where),
                                                             KIND(Parallel),
                                                             KIND(Permutation),
                                                             KIND(Choice),
                                                             KIND(Sequence),
                                                             KIND(CodePrefix),
                                                             KIND(Postfix),
                                                             KIND(Count),
                                                             KIND(Negation),
                                                             KIND(AnySequence),
                                                             KIND(Empty),
                                                             KIND(Invocation),
                                                             KIND(Method),
                                                             KIND(Result),
                                                             KIND(Let),
                                                             KIND(Bind),
                                                             KIND(Construct),
                                                             KIND(Keywords),
                                                             KIND(From),
                                                             KIND(Body),
                                                             KIND(Script),
                                                             KIND(Config),
                                                             KIND(Machine),
                                                             KIND(Parents),
                                                             KIND(Setting),
                                                             KIND(Action),
                                                             KIND(Parameter)};
#undef KIND
  return names.at(kind);
}

/// Formats `node` as `(Kind child...)`. A token, a literal, and a node that is only a name are shown as their text.
std::string format_tree(const SyntaxNode& node) {
  using Kind = SyntaxNode::Kind;
  const std::array leaf_kinds{Kind::Token,  Kind::Name,           Kind::DottedName, Kind::Number,
                              Kind::String, Kind::VerbatimString, Kind::Character};
  if (std::ranges::contains(leaf_kinds, node.kind)) return std::string(node.get_text());
  if ((node.is(Kind::Invocation) || node.is(Kind::TypeName)) && node.children.size() == 1) return format_tree(node[0]);
  std::string text = '(' + get_kind_name(node.kind);
  for (const SyntaxNode& child : node.children) text += ' ' + format_tree(child);
  return text + ')';
}

std::string format_behaviour_tree(const std::string& text) { return format_tree(dsl::parse_behaviour({"test", text})); }
std::string format_script_tree(const std::string& text) { return format_tree(dsl::parse_script({"test", text})); }
std::string format_statement_tree(const std::string& text) {
  return format_tree(dsl::parse_behaviour({"test", "{. " + text + " .}"})[0]);
}

/// Returns the offsets of `node` and of all its descendants, in preorder.
std::vector<std::uint32_t> collect_offsets(const SyntaxNode& node) {
  std::vector<std::uint32_t> offsets{node.span.begin, node.span.end};
  for (const SyntaxNode& child : node.children) offsets.append_range(collect_offsets(child));
  return offsets;
}

}  // namespace

TEST_CASE("behaviour operators have the documented precedence") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"A || B & C | D; E", "(Parallel A || (Permutation B (Choice C (Sequence D E))))"},
      {"A; B | C & D ||| E", "(Parallel (Permutation (Choice (Sequence A B) C) D) ||| E)"},
      {"A || B ||| C |?| D", "(Parallel A || B ||| C |?| D)"},
      {"A -> B; C", "(Sequence A -> B C)"},
      {"(A | B); C", "(Sequence (Choice A B) C)"},
      {"A; B*", "(Sequence A (Postfix B *))"},
      {"!A+", "(Postfix (Negation A) +)"},
      {"{. .}: A*; B", "(Sequence (CodePrefix (Block) (Postfix A *)) B)"},
      {"A; B : fail", "(Sequence A (Postfix B fail))"},
      {"A; let int x in B || C", "(Sequence A (Let (Parameter int x) (Parallel B || C)))"},
      {"bind A, B in C | D", "(Bind A B (Choice C D))"},
      {"construct test cases for A || B", "(Construct (Keywords test cases) (Body (Parallel A || B)))"},
      {"construct model program from C || A", "(Parallel (Construct (Keywords model program) (From C)) || A)"},
  }));
  CHECK(format_behaviour_tree(text) == expected);
}

TEST_CASE("behaviours that are easy to misread have the intended trees") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"(...)", "(AnySequence)"},
      {"Eat;...; A", "(Sequence Eat (AnySequence) A)"},
      {"(A;)*", "(Postfix A *)"},
      {"A(...)", "A"},
      {"A()", "(Invocation A (Arguments))"},
      {"()", "(Empty)"},
      {"A/x{2}", "(Postfix (Invocation A (Result x)) (Count 2))"},
      {"A/Set{2}", "(Invocation A (Result (New Set (Items 2))))"},
      {"A{2,}", "(Postfix A (Count 2 ,))"},
      {"A?|?|B", "(Parallel (Postfix A ?) |?| B)"},
      {"A({1..2})", "(Invocation A (Arguments (Items (Range 1 2))))"},
      {"A; ; | B;", "(Choice A B)"},
      {"(. a .): A", "(CodePrefix (Condition a) A)"},
      {"call", "call"},
      {"call A", "(Invocation call A)"},
      {"A(ref 1 -> 2)", "(Invocation A (Arguments (DirectedArgument ref (Arrow 1 2))))"},
      {"File(1).Read(n = 2)", "(Invocation File (Arguments 1) (Method Read (Arguments (NamedArgument n 2))))"},
      {"let Let Domain where Domain in {0..2} in A; ; | B;",
       "(Let (Parameter Let Domain) (Where (In Domain (Items (Range 0 2)))) (Choice A B))"},
  }));
  CHECK(format_behaviour_tree(text) == expected);
}

TEST_CASE("statements that are easy to misread have the intended trees") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"Condition.In<Sequence<int>>(x);", "(Chain Condition In (Arguments x))"},
      {"y = new byte[2] {1, 2};", "(Assignment y = (New (TypeName byte [2]) (Items 1 2)))"},
      {"y = (string)null;", "(Assignment y = (Cast string null))"},
      {"y = (A.B)1;", "(Assignment y = (Cast A.B 1))"},
      {"y = (x)-1;", "(Assignment y = (Binary x - 1))"},
      {"y = (int)-1;", "(Assignment y = (Cast int (Unary - 1)))"},
      {"y = -.5e3f;", "(Assignment y = (Unary - .5e3f))"},
      {"int a = 1, b;", "(Local int (NamedArgument a 1) b)"},
      {"if (a < b) a++;", "(If (Binary a < b) (Assignment a ++))"},
      {"if (a) if (b) c++; else d--;", "(If a (If b (Assignment c ++) (Assignment d --)))"},
      {"y += a ? b : c ? d : e;", "(Assignment y += (Conditional a b (Conditional c d e)))"},
  }));
  CHECK(format_statement_tree(text) == expected);
}

TEST_CASE("definitions that are easy to misread have the intended trees") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"using A.B; using C = D.E<int>;\n#region one\nconfig Config { }\n#endregion", "(Script (Config Config))"},
      {"config C { action static event abstract void T.Read(out Sequence<Set<int>>[] config, ref int? machine); }",
       "(Script (Config C (Action static event abstract void T.Read "
       "(Parameter out (TypeName Sequence (TypeArguments (TypeName Set (TypeArguments int))) []) config) "
       "(Parameter ref (TypeName int ?) machine))))"},
      {"config C { action File(int); }", "(Script (Config C (Action File (Parameter int))))"},
      {R"(machine Machine(int n) / int r : Config where a = -1, b = @"\" { })",
       "(Script (Machine Machine (Parameter int n) (Parameter int r) (Parents Config) "
       R"((Setting a (Unary - 1)) (Setting b @"\") (Body (Empty)))))"},
  }));
  CHECK(format_script_tree(text) == expected);
}

TEST_CASE("the range of a node excludes the comments around it, and a name those inside it") {
  const Source source{"test", "/* a */ T /* b */ . @A(1) // c"};
  const SyntaxNode invocation = dsl::parse_behaviour(source);
  CHECK(invocation.get_text() == "T /* b */ . @A(1)");
  CHECK(invocation[0].get_name() == "T.A");
}

TEST_CASE("a syntax error has a range, a message and a hint") {
  using Position = std::array<std::size_t, 2>;
  const auto [text, position, message, hint] = GENERATE(table<std::string, Position, std::string, std::string>({
      {"machine M() { A(1 }", Position{1, 19}, "expected ',' or ')', but found '}'", ""},
      {"machine M() { A(1 for }", Position{1, 19}, "expected ',' or ')', but found 'for'", ""},
      // A missing terminator is reported on the line that lacks it, and any other error at the next token.
      {"machine M() { A(1\n  }", Position{1, 18}, "expected ',' or ')', but found '}'", ""},
      {"config C { switch A = 5\n  switch B = 5; }", Position{1, 24}, "expected ';', but found 'switch'", ""},
      {"machine M() { A\n  ] }", Position{2, 3}, "expected an operator or '}', but found ']'", ""},
      {"machine M() { A |  ", Position{1, 18}, "expected a behaviour, but found the end", ""},
      {"machine M() { A(\"x) }", Position{1, 17}, "expected a closing quote for this text", ""},
      {"config C { } /* x", Position{1, 14}, "expected '*/' to close this comment", ""},
      {"machine M() { A(“x”) }", Position{1, 17}, "expected ',' or ')', but found '“'", "use straight quotes"},
      {"mahcine M() { }", Position{1, 1}, "expected 'config' or 'machine', but found 'mahcine'",
       "did you mean 'machine'?"},
      {"config C { swich A = 1; }", Position{1, 12},
       "expected 'action', 'switch', 'domain', 'bound' or '}', but found 'swich'", "did you mean 'switch'?"},
      {"machine M() { A : fial }", Position{1, 19}, "expected 'fail', or code in '{. .}', but found 'fial'",
       "did you mean 'fail'?"},
  }));
  INFO(text);
  const Diagnostic diagnostic = unit::catch_diagnostic([&] { dsl::parse_script({"a.cord", text}); });
  REQUIRE(diagnostic.range.has_value());
  CHECK(diagnostic.range->file == "a.cord");
  CHECK(Position{diagnostic.range->line, diagnostic.range->column.value_or(0)} == position);
  CHECK(diagnostic.message == message);
  CHECK(diagnostic.hint == hint);
}

TEST_CASE("nesting is limited, so that no script overflows the stack") {
  const auto nest = [](std::size_t depth) { return std::string(depth, '(') + 'A' + std::string(depth, ')'); };
  CHECK(format_behaviour_tree(nest(255)) == "A");
  CHECK(unit::catch_diagnostic([&] { format_behaviour_tree(nest(256)); }).message == "this nests more than 256 deep");
}

TEST_CASE("an implicit machine has the tree and the ranges that parsing its text gives") {
  Source source{"<diagram>", {}};
  const SyntaxNode built = dsl::make_model_program_script(source, "Process");
  CHECK(source.text == "machine Process() { construct model program }");
  const SyntaxNode parsed = dsl::parse_script(source);
  CHECK(format_tree(built) == format_tree(parsed));
  CHECK(collect_offsets(built) == collect_offsets(parsed));
}

#pragma once

// The grammar of expressions and statements, which follows C#.

#include "dsl/grammar_tokens.hpp"

namespace cordon::dsl::grammar {

struct expression;
struct unary;
struct expected_value : expect<"a value", expression> {};

struct arrow_or_value : operation<Kind::Arrow, expression, opt<punctuator<"->">, expected_value>> {};
struct named_value : node<Kind::NamedArgument, name, equals, expected_value> {};
struct directed_value
    : node<Kind::DirectedArgument, token_node<keyword_token<"out">, keyword_token<"ref">>, arrow_or_value> {};
struct argument
    : sor<node<Kind::NamedArgument, name, equals, sor<directed_value, expected_value>>, directed_value, expression> {};
struct arguments : node<Kind::Arguments, punctuator<"(">, opt<argument, star<comma, expect<"an argument", argument>>>,
                        expect_terminator<"',' or ')'", punctuator<")">>> {};

struct code_start : seq<exact_text<"{.">, not_at<digit>> {};
struct item : sor<named_value, operation<Kind::Range, arrow_or_value, opt<punctuator<"..">, expected_value>>> {};
struct items : node<Kind::Items, not_at<code_start>, punctuator<"{">, opt<list<item, comma>, opt<comma>>,
                    expect<"',' or '}'", punctuator<"}">>> {};
struct list_literal
    : node<Kind::List, punctuator<"[">, opt<list<expression, comma>>, expect<"',' or ']'", punctuator<"]">>> {};

/// Only these types may precede braces, since `A/x{2}` repeats an action.
struct collection_type : seq<at<sor<keyword_token<"Set">, keyword_token<"Map">, keyword_token<"Sequence">,
                                    seq<dotted_name, punctuator<"<">>>>,
                             type_name> {};
/// The size in `new int[2] {1, 2}` is ignored, since the items determine it.
struct sized_array : node<Kind::TypeName, dotted_name,
                          token_node<seq<punctuator<"[">, disable<number>, punctuator<"]">>>, at<one<'{'>>> {};
struct new_expression
    : node<Kind::New, sor<seq<keyword_token<"new">, sor<seq<punctuator<"[">, punctuator<"]">>, sized_array, type_name>,
                              opt<arguments>, opt<items>>,
                          seq<collection_type, items>>> {};
struct instances : node<Kind::Instances, keyword_token<"instances">, type_name> {};
struct condition_start : seq<exact_text<"(.">, not_at<sor<digit, one<'.'>>>> {};
struct embedded_condition : seq<token<condition_start>, expected_value, expect<"'.)'", punctuator<".)">>> {};
struct primary : sor<literal, new_expression, instances, name, items, list_literal, embedded_condition,
                     seq<punctuator<"(">, expected_value, closing_parenthesis>> {};

/// The type arguments in `In<int>(...)` are ignored, since the values determine them.
struct ignored_types : seq<at<type_arguments, punctuator<"(">>, disable<type_arguments>> {};
struct chain
    : operation<Kind::Chain, primary,
                star<sor<seq<dot, name, opt<ignored_types>>, arguments,
                         node<Kind::Index, punctuator<"[">, expected_value, expect<"']'", punctuator<"]">>>>>> {};

/// As in C#, `(x)-1` is a subtraction unless x is a built-in type.
struct numeric_type : sor<keyword_token<"int">, keyword_token<"uint">, keyword_token<"long">, keyword_token<"ulong">,
                          keyword_token<"short">, keyword_token<"ushort">, keyword_token<"byte">,
                          keyword_token<"sbyte">, keyword_token<"float">, keyword_token<"double">> {};
struct starts_operand : seq<not_at<sor<keyword_token<"in">, keyword_token<"for">, keyword_token<"with">,
                                       keyword_token<"from">, exact_text<"!=">>>,
                            sor<name_part, one<'(', '"', '\'', '@', '!', '~'>>> {};
struct cast
    : node<Kind::Cast, punctuator<"(">,
           sor<seq<at<numeric_type>, type_name, punctuator<")">>, seq<type_name, punctuator<")">, at<starts_operand>>>,
           unary> {};
struct minus : token<one<'-'>, not_at<one<'>'>>> {};
struct unary
    : nested<
          sor<node<Kind::Unary, token_node<minus, token<one<'+', '!', '~'>>>, expect<"a value", unary>>, cast, chain>> {
};

struct binary_operator
    : token_node<punctuator<"||">, punctuator<"&&">, punctuator<"==">, punctuator<"!=">, punctuator<"<=">,
                 punctuator<">=">, punctuator<"<<">, punctuator<">>">, punctuator<"??">,
                 seq<not_at<sor<two<'+'>, two<'-'>, seq<any, one<'='>>>>,
                     sor<minus, token<one<'|', '&', '^', '<', '>', '+', '*', '/', '%'>>>>> {};
struct binary : operation<Kind::Binary, unary, star<binary_operator, expect<"a value", unary>>> {};
struct expression
    : operation<Kind::Conditional, binary,
                opt<punctuator<"?">, nested<expected_value, expect<"':'", punctuator<":">>, expected_value>>> {};

struct statement;
struct expected_statement : expect<"a statement", statement> {};
struct statement_end : expect_terminator<"';'", sor<semicolon, at<exact_text<".}">>, eof>> {};
struct if_statement : node<Kind::If, keyword_token<"if">, expect<"'('", punctuator<"(">>, expected_value,
                           closing_parenthesis, expected_statement, opt<keyword_token<"else">, expected_statement>> {};
struct local : node<Kind::Local, opt<keyword_token<"const">>, type_name, list<sor<named_value, name>, comma>,
                    at<sor<semicolon, exact_text<".}">>>> {};
struct assignment : operation<Kind::Assignment, expression,
                              opt<sor<token_node<punctuator<"++">, punctuator<"--">>,
                                      seq<token_node<token<opt<one<'+', '-', '*', '/', '%', '&', '|', '^'>>, one<'='>>>,
                                          expected_value>>>> {};
struct statement : nested<sor<node<Kind::Block, semicolon>,
                              node<Kind::Block, punctuator<"{">, star<statement>, expect<"'}'", punctuator<"}">>>,
                              if_statement, seq<sor<local, assignment>, statement_end>>> {};

struct code
    : sor<node<Kind::Block, token<code_start>, star<statement>, expect<"a statement or '.}'", punctuator<".}">>>,
          node<Kind::Condition, embedded_condition>> {};
struct constraint
    : sor<code,
          node<Kind::In, chain, expect_keyword<"'in' and a domain, as in 'x in {1, 2}'", "in", keyword_token<"in">>,
               expected_value>> {};
struct where : node<Kind::Where, keyword_token<"where">,
                    list<expect<"a domain such as 'x in {1, 2}', or code in '{. .}'", constraint>, comma>> {};

}  // namespace cordon::dsl::grammar

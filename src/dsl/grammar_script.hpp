#pragma once

// The grammar of behaviours, machines and configs.

#include "dsl/grammar_code.hpp"

namespace cordon::dsl::grammar {

struct behaviour;
struct prefixed;
struct expected_behaviour : expect<"a behaviour", behaviour> {};

struct clause_keyword : sor<keyword_token<"in">, keyword_token<"for">, keyword_token<"where">> {};
struct reserved : sor<clause_keyword, seq<sor<keyword_token<"machine">, keyword_token<"config">>, name>> {};
struct any_arguments : seq<punctuator<"(">, punctuator<"...">, punctuator<")">> {};
struct invocation
    : node<Kind::Invocation, not_at<reserved>,
           opt<token_node<keyword_token<"call">, keyword_token<"return">, keyword_token<"event">>, at<name>>,
           opt<token_node<keyword_token<"new">>>, dotted_name, opt<ignored_types>,
           opt<sor<any_arguments, seq<arguments, opt<node<Kind::Method, dot, name, opt<arguments>>>>>>,
           opt<node<Kind::Result, punctuator<"/">, expect<"a result", unary>>>> {};

struct parameter : node<Kind::Parameter,
                        opt<token_node<keyword_token<"out">, keyword_token<"ref">, keyword_token<"params">>, at<name>>,
                        type_name, opt<not_at<clause_keyword>, name>> {};
struct parameters : seq<punctuator<"(">, opt<parameter, star<comma, expect<"a type and a name", parameter>>>,
                        expect_terminator<"',' or ')'", punctuator<")">>> {};
struct setting : node<Kind::Setting, expect<"a name", name>, expect<"'='", equals>, expect<"a value", unary>> {};
struct settings : seq<keyword_token<"where">, list<setting, comma>> {};

struct scope : seq<expect_keyword<"'in'", "in", keyword_token<"in">>, expected_behaviour> {};
struct let
    : node<Kind::Let, keyword_token<"let">, list<expect<"a type and a name", parameter>, comma>, opt<where>, scope> {};
struct bind : node<Kind::Bind, keyword_token<"bind">, list<expect<"an action", invocation>, comma>, scope> {};

struct construct_keyword : seq<not_at<sor<reserved, keyword_token<"from">, keyword_token<"with">>>, name> {};
struct construct
    : node<Kind::Construct, keyword_token<"construct">,
           expect<"what to construct, such as 'model program'", node<Kind::Keywords, plus<construct_keyword>>>,
           star<sor<node<Kind::From, keyword_token<"from">, expect<"a config", name>>, settings,
                    node<Kind::With, keyword_token<"with">, expect<"a condition in '(. .)'", embedded_condition>>>>,
           opt<keyword_token<"for">, node<Kind::Body, expected_behaviour>>> {};

struct empty : node<Kind::Empty, star<semicolon>> {};
struct operand
    : nested<sor<let, bind, construct, node<Kind::AnySequence, punctuator<"...">>, code,
                 seq<punctuator<"(">, sor<behaviour, empty>, expect_terminator<"an operator or ')'", punctuator<")">>>,
                 node<Kind::Negation, punctuator<"!">, expect<"an action", operand>>, invocation>> {};

struct count : node<Kind::Count, not_at<code_start>, punctuator<"{">, expected_value,
                    opt<token_node<comma>, opt<expression>>, expect<"'}'", punctuator<"}">>> {};
struct suffix
    : sor<token_node<token<one<'*', '+', '?'>>>, count,
          seq<punctuator<":">,
              expect_keyword<"'fail', or code in '{. .}'", "fail", sor<token_node<keyword_token<"fail">>, code>>>> {};
struct prefixed : sor<operation<Kind::CodePrefix, code, opt<punctuator<":">, nested<expect<"a behaviour", prefixed>>>>,
                      operation<Kind::Postfix, operand, star<suffix>>> {};

struct sequence : operation<Kind::Sequence, star<semicolon>, prefixed,
                            star<sor<seq<semicolon, opt<prefixed>>,
                                     seq<token_node<punctuator<"->">>, expect<"a behaviour", prefixed>>>>> {};
struct parallel_operator : token_node<punctuator<"|||">, punctuator<"|?|">, punctuator<"||">> {};
struct choice : operation<Kind::Choice, sequence,
                          star<not_at<parallel_operator>, punctuator<"|">, expect<"a behaviour", sequence>>> {};
struct permutation : operation<Kind::Permutation, choice, star<punctuator<"&">, expect<"a behaviour", choice>>> {};
struct behaviour : operation<Kind::Parallel, permutation, star<parallel_operator, expect<"a behaviour", permutation>>> {
};

struct modifier : token_node<keyword_token<"abstract">, keyword_token<"static">, keyword_token<"event">,
                             keyword_token<"exclude">, keyword_token<"public">, keyword_token<"internal">> {};
struct all_actions : node<Kind::AllActions, star<modifier>, keyword_token<"all">, star<modifier>,
                          expect<"an adapter's name", dotted_name>> {};
struct action_declaration
    : node<Kind::Action, star<modifier>, sor<seq<type_name, dotted_name>, dotted_name>, opt<ignored_types>,
           expect<"'(' and the action's parameters", parameters>, opt<where>> {};
template <Kind K, StringLiteral Keyword>
struct type_clause
    : node<K, keyword_token<Keyword>, expect<"a type", type_name>, expect<"'='", equals>, expected_value> {};
struct clause : sor<seq<keyword_token<"action">,
                        expect<"an action such as 'void Owner.Name(int x)'", sor<all_actions, action_declaration>>>,
                    seq<keyword_token<"switch">, setting>, type_clause<Kind::Domain, "domain">,
                    type_clause<Kind::Bound, "bound">> {};

struct parents : node<Kind::Parents, punctuator<":">, list<expect<"a config", name>, comma>> {};
struct opening_brace : expect<"'{'", punctuator<"{">> {};
struct config : node<Kind::Config, keyword_token<"config">, expect<"a name", name>, opt<parents>, opening_brace,
                     star<sor<semicolon, seq<clause, expect_terminator<"';'", sor<semicolon, at<one<'}'>>>>>>>,
                     expect_keyword<"'action', 'switch', 'domain', 'bound' or '}'", "action, switch, domain, bound",
                                    punctuator<"}">>> {};
struct machine
    : node<Kind::Machine, keyword_token<"machine">, expect<"a name", name>, opt<parameters>,
           opt<punctuator<"/">, expect<"a type and a name", parameter>>, opt<parents>, opt<settings>, opening_brace,
           node<Kind::Body, sor<behaviour, empty>>, expect<"an operator or '}'", punctuator<"}">>> {};
struct using_directive
    : disable<keyword_token<"using">, opt<keyword_token<"static">>, expect<"a namespace", dotted_name>,
              opt<equals, type_name>, expect_terminator<"';'", semicolon>> {};

struct script_file : seq<trivia, node<Kind::Script, star<sor<using_directive, config, machine, semicolon>>>,
                         expect_keyword<"'config' or 'machine'", "config, machine", eof>> {};
struct standalone_statements : seq<trivia, node<Kind::Block, star<statement>>, expect<"a statement", eof>> {};
struct standalone_behaviour : seq<trivia, expected_behaviour, expect<"an operator", eof>> {};

}  // namespace cordon::dsl::grammar

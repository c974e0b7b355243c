// These tests compare random behaviours with an oracle that computes their trace sets from the definitions.

#include <random>

#include "harness/harness.hpp"

using namespace harness;

namespace {

/// A trace has a letter for each step: '0' to '3' for A(x)/r, as 2x + r, and 'B' and 'C'.
using Traces = std::set<std::string>;
constexpr std::size_t max_trace_length = 4;
const std::string all_letters = "0123BC";

struct Behaviour {
  std::string text;
  std::string offered_letters;
  std::array<Traces, 2> traces;  ///< They are indexed by the value of the variable v.
};

Traces make_single_steps(const std::string& letters) {
  Traces traces;
  for (const char letter : letters) traces.insert({letter});
  return traces;
}

Traces unite_traces(Traces a, const Traces& b) {
  a.insert(b.begin(), b.end());
  return a;
}

Traces concatenate_traces(const Traces& a, const Traces& b) {
  Traces concatenations;
  for (const std::string& first : a) {
    for (const std::string& second : b) {
      if (first.size() + second.size() <= max_trace_length) concatenations.insert(first + second);
    }
  }
  return concatenations;
}

Traces repeat_traces(const Traces& body, std::size_t min_count, std::size_t max_count) {
  Traces result;
  Traces power{""};
  for (std::size_t count = 0; count <= max_count; ++count) {
    if (count >= min_count) result = unite_traces(result, power);
    power = concatenate_traces(power, body);
  }
  return result;
}

void add_interleavings(std::string_view a, std::string_view b, const std::string& synchronized_letters,
                       const std::string& prefix, Traces& result) {
  if (prefix.size() + std::max(a.size(), b.size()) > max_trace_length) return;
  if (a.empty() && b.empty()) result.insert(prefix);
  const auto is_free = [&](std::string_view side) { return !side.empty() && !synchronized_letters.contains(side[0]); };
  if (is_free(a)) add_interleavings(a.substr(1), b, synchronized_letters, prefix + a[0], result);
  if (is_free(b)) add_interleavings(a, b.substr(1), synchronized_letters, prefix + b[0], result);
  if (!a.empty() && !b.empty() && a[0] == b[0] && !is_free(a))
    add_interleavings(a.substr(1), b.substr(1), synchronized_letters, prefix + a[0], result);
}

Traces compose_parallel(const Traces& a, const Traces& b, const std::string& synchronized_letters) {
  Traces result;
  for (const std::string& left : a) {
    for (const std::string& right : b) add_interleavings(left, right, synchronized_letters, "", result);
  }
  return result;
}

std::string intersect_letters(std::string a, const std::string& b) {
  std::erase_if(a, [&](char letter) { return !b.contains(letter); });
  return a;
}

class BehaviourGenerator {
 public:
  explicit BehaviourGenerator(unsigned seed) : random_(seed) {}

  Behaviour generate_behaviour(int depth, bool has_variable) {
    if (depth == 0) return generate_atom(has_variable);
    const unsigned kind = random_() % 16;
    Behaviour p = generate_behaviour(depth - 1, has_variable || kind == 0);
    const auto make_behaviour = [&](const std::string& text, const std::string& offered_letters, const auto& traces) {
      return Behaviour{"(" + text + ")", offered_letters, {traces(0), traces(1)}};
    };
    const auto make_repeat = [&](const char* suffix, std::size_t min_count, std::size_t max_count) {
      return make_behaviour(p.text + suffix, p.offered_letters,
                            [&](int v) { return repeat_traces(p.traces[v], min_count, max_count); });
    };
    switch (kind) {
      case 0:
        return make_behaviour("let int v in " + p.text, p.offered_letters,
                              [&](int) { return unite_traces(p.traces[0], p.traces[1]); });
      case 1: return make_repeat("*", 0, max_trace_length);
      case 2: return make_repeat("+", 1, max_trace_length);
      case 3: return make_repeat("?", 0, 1);
      case 4: return make_repeat("{2,3}", 2, 3);
      case 5: return make_repeat("{2,}", 2, max_trace_length);
      case 6:
        return make_behaviour("bind A(1) in " + p.text, p.offered_letters, [&](int v) {
          std::erase_if(p.traces[v],
                        [](const std::string& trace) { return trace.find_first_of("01") != std::string::npos; });
          return p.traces[v];
        });
      default: break;
    }
    const Behaviour q = generate_behaviour(static_cast<int>(random_() % depth), has_variable);
    const std::string offered_letters = p.offered_letters + q.offered_letters;
    const auto make_parallel = [&](const char* symbol, const std::string& offered,
                                   const std::string& synchronized_letters) {
      return make_behaviour(p.text + symbol + q.text, offered,
                            [&](int v) { return compose_parallel(p.traces[v], q.traces[v], synchronized_letters); });
    };
    switch (kind) {
      case 7:
      case 8:
        return make_behaviour(p.text + " | " + q.text, offered_letters,
                              [&](int v) { return unite_traces(p.traces[v], q.traces[v]); });
      case 9:
        return make_behaviour(p.text + " & " + q.text, offered_letters, [&](int v) {
          return unite_traces(concatenate_traces(p.traces[v], q.traces[v]),
                              concatenate_traces(q.traces[v], p.traces[v]));
        });
      case 10:
        return make_behaviour(p.text + " -> " + q.text, all_letters, [&](int v) {
          return concatenate_traces(p.traces[v], concatenate_traces(all_traces_, q.traces[v]));
        });
      case 11: return make_parallel(" || ", intersect_letters(p.offered_letters, q.offered_letters), all_letters);
      case 12: return make_parallel(" ||| ", offered_letters, "");
      case 13: return make_parallel(" |?| ", offered_letters, intersect_letters(p.offered_letters, q.offered_letters));
      default:
        return make_behaviour(p.text + "; " + q.text, offered_letters,
                              [&](int v) { return concatenate_traces(p.traces[v], q.traces[v]); });
    }
  }

 private:
  Behaviour generate_atom(bool has_variable) {
    const auto make_closed = [](const std::string& text, const std::string& offered_letters, const Traces& traces) {
      return Behaviour{text, offered_letters, {traces, traces}};
    };
    const std::vector<Behaviour> atoms{
        make_closed("A", "0123", make_single_steps("0123")),
        make_closed("A(1)", "0123", make_single_steps("23")),
        make_closed("A/0", "0123", make_single_steps("02")),
        make_closed("A(x = {0..1})/{1}", "0123", make_single_steps("13")),
        make_closed("B", "B", make_single_steps("B")),
        make_closed("C", "C", make_single_steps("C")),
        make_closed("C", "C", make_single_steps("C")),
        make_closed("_{1}", all_letters, make_single_steps(all_letters)),
        make_closed("!A(1)/1", all_letters, make_single_steps("012BC")),
        make_closed("(call A(1); (return A/0; C | return A/1))", "0123C", {"2C", "3"}),
        {"A(v)", "0123", {make_single_steps("01"), make_single_steps("23")}},
        {"A/v", "0123", {make_single_steps("02"), make_single_steps("13")}},
        {"A(v)/v", "0123", {make_single_steps("0"), make_single_steps("3")}},
    };
    return atoms[random_() % (atoms.size() - (has_variable ? 0 : 3))];
  }

  std::mt19937 random_;
  Traces all_traces_ = repeat_traces(make_single_steps(all_letters), 0, max_trace_length);
};

/// Returns the labels of `trace` if the parity model allows it. With `must_accept`, the model must also accept at its
/// end.
std::optional<std::string> replay_on_model(const std::string& trace, bool must_accept) {
  int odd = 0;
  std::string labels;
  for (const char letter : trace) {
    const int x = (letter - '0') / 2;
    const int result = (letter - '0') % 2;
    if (letter == 'B' ? odd == 0 : letter != 'C' && result != (odd + x) % 2) return {};
    if (letter != 'B') odd = letter == 'C' ? 1 - odd : result;
    labels += (labels.empty() ? "" : "; ") + (letter >= 'B' ? std::string{letter, '(', ')'}
                                                            : "A(" + std::to_string(x) + ")/" + std::to_string(result));
  }
  return odd == 0 || !must_accept ? std::optional(labels) : std::nullopt;
}

}  // namespace

TEST_CASE("a sliced model has the traces that both the scenario and the model have") {
  std::size_t nonempty_count = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    const Behaviour behaviour = BehaviourGenerator(seed).generate_behaviour(1 + static_cast<int>(seed % 3), false);
    Traces expected;
    for (const std::string& trace : behaviour.traces[0]) {
      if (const auto labels = replay_on_model(trace, true)) expected.insert(*labels);
    }
    nonempty_count += expected.empty() ? 0 : 1;
    INFO("seed " << seed << ": " << behaviour.text);
    REQUIRE(
        get_accepted_traces(explore_to_json(get_model_path("parity"), seed % 2 == 0 ? behaviour.text + " || Program"
                                                                                    : "Program || " + behaviour.text),
                            max_trace_length) == expected);
  }
  CHECK(nonempty_count > 200);
}

TEST_CASE("': fail' makes an error of the first state in which the scenario accepts") {
  for (unsigned seed = 1000; seed < 1100; ++seed) {
    const Behaviour behaviour = BehaviourGenerator(seed).generate_behaviour(2, false);
    Traces expected;
    for (const std::string& trace : behaviour.traces[0]) {
      const auto is_earlier = [&](const std::string& other) { return other != trace && trace.starts_with(other); };
      const auto labels = replay_on_model(trace, false);
      if (labels && std::ranges::none_of(behaviour.traces[0], is_earlier)) expected.insert(*labels);
    }
    const TemporaryDirectory directory;
    run_cordon({"explore", get_model_path("parity"), "(" + behaviour.text + " : fail) || Program", "-o",
                directory / "graph.json"});
    Json explored = Json::parse(read_file(directory / "graph.json"));
    for (Json& state : explored["states"]) state["accepting"] = state.contains("error");
    INFO("seed " << seed << ": " << behaviour.text);
    REQUIRE(get_accepted_traces(explored, max_trace_length) == expected);
  }
}

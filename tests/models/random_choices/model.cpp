#include <cordon/model.hpp>

#include "automaton.hpp"

using Ticket = cordon::Handle<"Ticket">;

struct RandomChoices {
  int seed = 0;
  int state = 0;
  Ticket ticket;

  automaton::Automaton GetAutomaton() const { return {seed}; }
  int Follow(const std::vector<automaton::Outcome>& outcomes) {
    if (outcomes.empty()) return cordon::disabled<int>();
    const automaton::Outcome outcome = cordon::choose(outcomes);
    state = outcome.target;
    return outcome.value;
  }
  int FollowEvent(bool is_expiry) {
    std::vector<automaton::Outcome> events = GetAutomaton().get_events(state);
    std::erase_if(events,
                  [&](automaton::Outcome event) { return (event.value == automaton::expired_value) != is_expiry; });
    return Follow(events);
  }

  void Start(int chosen_seed) { seed = chosen_seed; }
  int Call(bool is_second) {
    return Follow(GetAutomaton().get_outcomes(state, is_second ? automaton::Second : automaton::First));
  }
  Ticket Open() {
    Follow(GetAutomaton().get_outcomes(state, automaton::Open));
    return ticket = cordon::fresh<Ticket>();
  }
  int Close(Ticket closed) {
    if (closed != std::exchange(ticket, {})) return cordon::disabled<int>();
    return Follow(GetAutomaton().get_outcomes(state, automaton::Close));
  }
  void Notify(int& value) { value = FollowEvent(false); }
  void Expired(Ticket& expired) {
    FollowEvent(true);
    expired = std::exchange(ticket, {});
  }

  bool IsNew() const { return seed == 0; }
  bool IsStarted() const { return seed != 0; }
  bool IsAccepting() const { return seed != 0 && GetAutomaton().is_accepting(state); }
  int Level() const { return seed == 0 ? 0 : GetAutomaton().observe_state(state); }
};

CORDON_FIELDS(RandomChoices, seed, state, ticket);
CORDON_MODEL(RandomChoices, cordon::rule<&RandomChoices::Start>("Start(seed)").when<&RandomChoices::IsNew>(),
             cordon::rule<&RandomChoices::Call>("Call(is_second)").when<&RandomChoices::IsStarted>(),
             cordon::rule<&RandomChoices::Open>("Open()").when<&RandomChoices::IsStarted>(),
             cordon::rule<&RandomChoices::Close>("Close(ticket)").when<&RandomChoices::IsStarted>(),
             cordon::event<&RandomChoices::Notify>("Notify(value)").when<&RandomChoices::IsStarted>(),
             cordon::event<&RandomChoices::Expired>("Expired(ticket)").when<&RandomChoices::IsStarted>(),
             cordon::accepting<&RandomChoices::IsAccepting>(), cordon::observe<&RandomChoices::Level>("Level"));

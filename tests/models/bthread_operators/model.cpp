// This model has a thread for each b-thread operator. Tests select a few at a time with Features.

#include <cordon/bthreads.hpp>
#include <memory>

using namespace cordon;

const Event A("A"), B("B"), C("C"), Stop("full stop");
const EventOf<int> Pay("Pay(amount)");

BThread request_repeatedly(Event event, int count) {
  while (count-- > 0) co_await request(event);
}

BThread a_b() {
  co_await request(A);
  co_await request(B);
}

BThread pay() {
  const Event paid = co_await request(Pay(1), Pay(2), Pay(3));
  co_await request_repeatedly(A, Pay.data(paid) - 1);
}

BThread no_dear_pay() {
  const auto max_amount = std::make_unique<int>(2);
  co_await sync({.block = Pay.where([&](int amount) { return amount > *max_amount; })});
}

BThread only_b_first() { co_await sync({.waitFor = anyEvent(), .block = ~B}); }

BThread ended() {
  co_await sync({.request = A, .waitFor = Stop, .interrupt = Stop});
  co_await request(B);
}

BThread scoped() {
  co_await interrupt(Stop, block(C, a_b()));
  co_await mark("on");
}

BThread choices() {
  const std::vector sizes{1, 2};
  if (co_await maybe("any")) co_await request_repeatedly(A, co_await select("size", sizes));
}

BThread parent() {
  co_await request(C);
  spawn(request_repeatedly, A, 1);
  spawn(request_repeatedly, B, 1);
}

// Its future depends on a heap-allocated history, although it suspends at the same line each time.
BThread counter() {
  auto seen = std::make_unique<std::vector<Event>>();
  while (seen->size() < 2) seen->push_back(co_await request(A, B));
  if (seen->front() == seen->back()) co_await request(C);
}

// It reads an event only after the next one has occurred.
BThread late_reader() {
  const auto first = co_await request(A, B);
  co_await request(C);
  if (first == A) co_await request(Stop);
}

BThread countdown() {
  co_await forever(
      [](int& remaining_count) -> BThread {
        if (remaining_count == 0) co_await leave();
        co_await request(A);
        --remaining_count;
      },
      2);
  co_await request(B);
}

BThread request_forever(Event event) {
  co_await forever([](Event same) -> BThread { co_await request(same); }, event);
}

BThread eager() {
  co_await forever([]() -> BThread { co_await hot(request(C)); });
}

BThread alternate_hot() {
  co_await forever([]() -> BThread {
    co_await hot(request(A));
    co_await hot(request(B));
  });
}

BThread spawn_hot() {
  spawn(alternate_hot);
  co_return;
}

BThread wait_hot(Event event) {
  co_await waitFor(event);
  co_await hot(waitFor(A, B));
}

// In every state after the first, some spawned thread is hot, but each is hot for only one step.
BThread relay() {
  co_await forever([]() -> BThread {
    spawn(wait_hot, A);
    co_await request(A);
    spawn(wait_hot, B);
    co_await request(B);
  });
}

BThread abacaa() {
  for (const Event event : {A, B, A, C, A, A}) co_await request(event);
}

BThread many() { co_await anyOrder(Pay(1), Pay(2), Pay(3), Pay(4), Pay(5), Pay(6), Pay(7), Pay(8), Pay(9), Pay(10)); }

BThread breeder() {
  co_await forever([]() -> BThread {
    co_await request(A);
    spawn(request_repeatedly, B, 1);
  });
}

BThread all_but_b() { co_await request((A | B | C) - B); }

// It fails at its start, which affects only a machine that selects it.
BThread empty_choice() {
  const std::vector<int> none;
  co_await select("none", none);
}

BThread fragile() {
  const Event first = co_await waitFor(A, C);
  if (first == C) throw std::runtime_error("not C");
}

const auto no_c = block(C).forever();
const auto no_small = block(answer("size", 1)).forever();
const auto b_first = block(A).until(B);
const auto take_turns = after(A).block(A).until(B);
const auto one_a = limit(A, 1);
const auto one_a_until_b = limit(A, 1).until(B);
const auto one_a_after_b = after(B).limit(A, 1).until(C);
const auto lifted = unless(C).block(A).forever();
const auto b_due = after(A).require(B).eventually();
const auto b_unless_c = require(B).until(C);
const auto refined = refine(A, []() -> BThread { co_await request_repeatedly(Stop, 2); });

CORDON_BTHREADS(Forms, thread("a", request_repeatedly, A, 1), thread("aa", request_repeatedly, A, 2),
                thread("b", request_repeatedly, B, 1), thread("c", request_repeatedly, C, 1),
                thread("stop", request_repeatedly, Stop, 1), thread("ever_a", request_forever, A), a_b, pay,
                no_dear_pay, only_b_first, ended, scoped, choices, parent, counter, late_reader, countdown, eager, many,
                breeder, all_but_b, empty_choice, fragile, no_c, no_small, b_first, take_turns, one_a, lifted, b_due,
                b_unless_c, refined, alternate_hot, spawn_hot, relay, abacaa, one_a_until_b, one_a_after_b);

struct Till {
  int total = 0;

  int Take(int amount) { return total += amount; }
  bool IsOdd(int amount) const { return (total + amount) % 2 == 1; }
};

CORDON_FIELDS(Till, total);
CORDON_MODEL(Till, cordon::rule<&Till::Take>("Pay(amount)").when<&Till::IsOdd>());

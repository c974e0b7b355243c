// A morning, one requirement to a thread. morning.cord picks which of them run together.

#include <algorithm>
#include <cordon/bthreads.hpp>
#include <cordon/ranking.hpp>

using namespace cordon;

const Event OpenApp("OpenApp"), WakeUp("WakeUp"), BrushTeeth("BrushTeeth"), DressUp("DressUp"), TidyUp("TidyUp"),
    GoOut("GoOut");
const Event BrewCoffee("BrewCoffee"), DrinkCoffee("DrinkCoffee");
const Event TryShoes("TryShoes"), TrySocks("TrySocks");
const EventOf<std::string> Wear("Wear(garment)"), Eat("Eat(food)");

BThread routine() {
  for (const Event step : {WakeUp, BrushTeeth, DressUp, GoOut}) co_await request(step);
}

BThread coffee() {
  co_await waitFor(WakeUp);
  co_await request(BrewCoffee);
  co_await request(DrinkCoffee);
}

BThread coffee_before_out() { co_await sync({.waitFor = BrewCoffee, .block = GoOut}); }

BThread breakfast() {
  const std::string kind = co_await select("breakfast", "fruit", "quick", "full");
  if (kind == "full") co_await request(Eat("egg"));
  if (kind != "quick") co_await request(Eat("banana"));
  if (kind != "fruit") co_await request(Eat("cereal"));
}

BThread story() {
  co_await request(OpenApp);
  co_await request(WakeUp);
  co_await anyOrder(Wear("shirt"), Wear("pants"), Wear("socks"), Wear("shoes"));
  co_await request(BrushTeeth);
  if (co_await maybe("slept in")) {
    co_await request(GoOut);
    co_await request(TidyUp);
    co_return;
  }
  if (co_await maybe("breakfast")) co_await breakfast();
  co_await request(TidyUp);
  co_await request(GoOut);
}

BThread regulation() {
  co_await waitFor(Wear("shoes"));
  co_await waitFor(Wear("socks"));
  co_await halt("socks went on over shoes");
}

const auto socks_first = block(Wear("shoes")).until(Wear("socks"));

// The rainy day: the app must reject these.
BThread fail_shoes() {
  co_await waitFor(WakeUp);
  co_await sync({.request = TryShoes, .waitFor = Wear("socks")});
}

BThread fail_socks() {
  co_await waitFor(Wear("shoes"));
  if (co_await maybe("test socks")) {
    co_await request(TrySocks);
    co_await mark("socks were refused");
  }
}

CORDON_BTHREADS(Morning, routine, coffee, coffee_before_out, story, regulation, socks_first, fail_shoes, fail_socks);

// The later the shirt goes on after waking, the better.
double shirt(Ensemble runs) {
  double sum = 0;
  for (const Run run : runs) {
    sum += static_cast<double>(std::ranges::find(run, "Wear(\"shirt\")", &RunStep::label) -
                               std::ranges::find(run, "WakeUp", &RunStep::action));
  }
  return sum;
}

CORDON_RANKING(shirt);

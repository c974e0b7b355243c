// Small models, one for each rule of the conformance relation. Their actions differ, so one adapter serves them all.
#include <cordon/model.hpp>
#include <set>

using cordon::accepting;
using cordon::event;
using cordon::observe;
using cordon::rule;

/// It echoes each word, in order.
struct Canyon {
  std::vector<int> pending;

  void Shout(int word) { pending.push_back(word); }
  int Count() const { return static_cast<int>(pending.size()); }
  void Echo(int& word) {
    word = pending.front();
    pending.erase(pending.begin());
  }
  bool HasPending() const { return !pending.empty(); }
  bool IsSilent() const { return pending.empty(); }
};
CORDON_FIELDS(Canyon, pending);
CORDON_MODEL(Canyon, rule<&Canyon::Shout>("Shout(word)"), rule<&Canyon::Count>("Count()"),
             event<&Canyon::Echo>("Echo(word)").when<&Canyon::HasPending>(), accepting<&Canyon::IsSilent>());

/// It may send a heartbeat at any time, and may reset itself.
struct Counter {
  int count = 0;

  int Increment() { return count = (count + 1) % 3; }
  void Heartbeat() {}
  void Reset() { count = 0; }
  bool IsFull() const { return count == 2; }
  int Value() const { return count; }
};
CORDON_FIELDS(Counter, count);
CORDON_MODEL(Counter, rule<&Counter::Increment>("Increment()"), event<&Counter::Heartbeat>("Heartbeat()"),
             event<&Counter::Reset>("Reset()").when<&Counter::IsFull>(), observe<&Counter::Value>("Value"));

/// Only its observer shows how it has landed. The filter omits its edge.
struct Coin {
  int side = 0;

  void Flip() { side = cordon::choose({1, 2, 3}); }
  void Wait() {}
  int Claim() const { return 7; }
  bool IsNew() const { return side == 0; }
  bool IsHeads() const { return side == 1; }
  bool IsFlat() const { return side != 3; }
  int Value() const { return side; }
};
CORDON_FIELDS(Coin, side);
CORDON_MODEL(Coin, rule<&Coin::Flip>("Flip()").when<&Coin::IsNew>(), rule<&Coin::Wait>("Wait()"),
             rule<&Coin::Claim>("Claim()").when<&Coin::IsHeads>(), cordon::filter<&Coin::IsFlat>(),
             observe<&Coin::Value>("Value"));

/// It reports its firmware, and may refuse to connect.
struct Device {
  int firmware = 0;

  int Hello() { return firmware = cordon::choose({0, 1, 2, 3, 4, 5}); }
  int Press(int /*key*/) const { return firmware; }
  void Upgrade() { firmware = 9; }
  bool IsConnected() const { return firmware != 0; }
  bool IsUpgradable() const { return firmware == 8; }
};
CORDON_FIELDS(Device, firmware);
CORDON_MODEL(Device, rule<&Device::Hello>("Hello()"), rule<&Device::Press>("Press(key)").when<&Device::IsConnected>(),
             rule<&Device::Upgrade>("Upgrade()").when<&Device::IsUpgradable>(),
             cordon::sometimes<&Device::IsUpgradable>("is upgradable"));

/// It ends a job with any code below 100.
struct Job {
  bool is_busy = false;

  void Begin() { is_busy = true; }
  void Done(int /*code*/) { is_busy = false; }
  bool IsValid(int code) const { return is_busy && code < 100; }
  bool IsIdle() const { return !is_busy; }
};
CORDON_FIELDS(Job, is_busy);
CORDON_MODEL(Job, rule<&Job::Begin>("Begin()").when<&Job::IsIdle>(),
             event<&Job::Done>("Done(code)").when<&Job::IsValid>(), accepting<&Job::IsIdle>());

/// It has outputs, overloads, and a set with a comparator.
struct Cell {
  int value = 0;

  int PutInteger(int number) { return value = number; }
  int PutReal(double /*number*/) const { return -1; }
  void Get(int& number, std::string& text) const {
    number = value;
    text = value == 0 ? "" : "set";
  }
  bool TryGet(int& number) const {
    if (value != 0) number = value;
    return value != 0;
  }
  std::set<int, std::greater<>> List() const { return {value, 5}; }
  void GetOwner(cordon::Handle<"Owner">& owner) const { owner = {}; }
};
CORDON_FIELDS(Cell, value);
CORDON_MODEL(Cell, rule<&Cell::PutInteger>("Put(number)"), rule<&Cell::PutReal>("Put(number)"),
             rule<&Cell::Get>("Get(number, text)"), rule<&Cell::TryGet>("TryGet(number)"), rule<&Cell::List>("List()"),
             rule<&Cell::GetOwner>("GetOwner(owner)"));

/// It must be closed in the end. A reminder may come at the start, and a receipt must follow the payment.
struct Order {
  int stage = 0;

  void Advance() { ++stage; }
  int Poll(int /*key*/) const { return stage; }
  void Remind() {}
  void Receipt() { ++stage; }
  bool IsNew() const { return stage == 0; }
  bool IsOpen() const { return stage < 100; }
  bool IsPaid() const { return stage == 100; }
  bool IsClosed() const { return stage == 101; }
};
CORDON_FIELDS(Order, stage);
CORDON_MODEL(Order, rule<&Order::Advance>("Advance()").when<&Order::IsOpen>(), rule<&Order::Poll>("Poll(key)"),
             event<&Order::Remind>("Remind()").when<&Order::IsNew>(),
             event<&Order::Receipt>("Receipt()").when<&Order::IsPaid>(), accepting<&Order::IsClosed>());

/// Its design lets the balance become negative.
struct Bank {
  int balance = 0;

  int Add(int amount) { return balance = (balance + amount) % 8; }
  int Take() { return balance == 0 ? 0 : balance -= 2; }
  bool IsSolvent() const { return balance >= 0; }
};
CORDON_FIELDS(Bank, balance);
CORDON_MODEL(Bank, rule<&Bank::Add>("Add(amount)"), rule<&Bank::Take>("Take()"),
             cordon::invariant<&Bank::IsSolvent>("solvent"));

/// It answers each request, in any order.
struct Server {
  std::set<int> pending;

  void Request(int id) { pending.insert(id); }
  void Reply(int id) { pending.erase(id); }
  std::set<int> GetPending() const { return pending; }
  bool IsUnused(int id) const { return id != 0 && !pending.contains(id); }
  bool IsIdle() const { return pending.empty(); }
};
CORDON_FIELDS(Server, pending);
CORDON_MODEL(Server, rule<&Server::Request>("Request(id)").when<&Server::IsUnused>(),
             event<&Server::Reply>("Reply(id)").domain<&Server::GetPending>("id"), accepting<&Server::IsIdle>());

/// It must expire in the end, and can be renewed only before that.
struct Lease {
  int stage = 0;

  void Acquire() { stage = 1; }
  bool Renew() const { return true; }
  void Expire() { stage = 2; }
  bool IsNew() const { return stage == 0; }
  bool IsHeld() const { return stage == 1; }
  bool IsFree() const { return stage != 1; }
};
CORDON_FIELDS(Lease, stage);
CORDON_MODEL(Lease, rule<&Lease::Acquire>("Acquire()").when<&Lease::IsNew>(),
             rule<&Lease::Renew>("Renew()").when<&Lease::IsHeld>(),
             event<&Lease::Expire>("Expire()").when<&Lease::IsHeld>(), accepting<&Lease::IsFree>());

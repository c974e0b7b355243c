// These models do what could give a wrong graph or a wrong verdict. Tests select one at a time with a machine.

#include <climits>
#include <cmath>
#include <cordon/model.hpp>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

using namespace cordon;

int global_count = 0;
thread_local int thread_count = 0;
std::vector<int> global_items{0};
std::map<int, int> global_map{{1, 1}};
const std::vector<std::string> constant_names{"a name that is too long for the small-string buffer"};

const auto shared_constant = std::make_shared<const int>(1);

struct Faulty {
  static inline bool is_unlocked = false;
  int count = 0;

  void Step() { ++count; }
  bool CanStep() const { return count < 2; }
  bool IsReady() const { return count == 2; }

  void Unlock() { is_unlocked = true; }
  void Lock() { is_unlocked = false; }
  int WriteLocalStatic() {
    static int call_count = 0;
    return ++call_count;
  }
  int WriteThreadLocal() { return ++thread_count; }
  void WriteElement() { global_items[0] = 1; }
  void WriteNode() { global_map.at(1) = 2; }
  void WriteStaticElement() {
    static std::vector<int> items(3);
    items[1] = 1;
  }
  void Guarded() {}
  bool WritesInGuard() const { return count == 2 && ++global_count > 0; }

  std::size_t ReadConstants() const {
    static const std::map<int, std::string> names{{1, constant_names[0]}};
    static std::once_flag once;
    static std::vector<int> table;
    std::call_once(once, [] { table.resize(2); });
    const auto copy = shared_constant;
    return *copy + names.at(1).size() + table.size() + global_items.size() + thread_count;
  }

  bool Overflow() const {
    const int total = INT_MAX - 2 + count;
    return total + 1 > total;
  }
  void FreeTwice() {
    void* volatile block = std::malloc(5000);
    void* volatile next_block = std::malloc(5000);
    std::free(block);
    std::free(block);
    std::free(next_block);
  }
  void OverrunBlock() {
    char* volatile block = static_cast<char*>(std::malloc(5000));
    void* volatile next_block = std::malloc(5000);
    std::memset(block, 0x7F, 5032);
    std::free(next_block);
    std::free(block);
  }
  int ReadRandom() const { return std::rand(); }
};

CORDON_FIELDS(Faulty, count);
#define FAULT(name) rule<&Faulty::name>(#name "()").when<&Faulty::IsReady>()
CORDON_MODEL(Faulty, rule<&Faulty::Step>("Step()").when<&Faulty::CanStep>(), FAULT(Unlock), FAULT(Lock),
             FAULT(WriteLocalStatic), FAULT(WriteThreadLocal), FAULT(WriteElement), FAULT(WriteNode),
             FAULT(WriteStaticElement), FAULT(ReadConstants), FAULT(Overflow), FAULT(FreeTwice), FAULT(OverrunBlock),
             FAULT(ReadRandom), rule<&Faulty::Guarded>("Guarded()").when<&Faulty::WritesInGuard>());

struct HitCounter {
  mutable int hits = 0;
};

struct Cache {
  std::vector<HitCounter> counters{HitCounter()};

  int Get() const { return counters[0].hits = (counters[0].hits + 1) % 3; }
  int Peek() const { return counters[0].hits; }
  bool CountsHit() const { return ++counters[0].hits > 0; }
};

CORDON_FIELDS(HitCounter, hits);
CORDON_FIELDS(Cache, counters);
CORDON_MODEL(Cache, rule<&Cache::Get>("Get()"), rule<&Cache::Peek>("Peek()").when<&Cache::CountsHit>(),
             invariant<&Cache::CountsHit>(), accepting<&Cache::CountsHit>());

struct Zero {
  double value = 0;

  double Negate() { return value = -value; }
  bool IsNegative(double x) const { return std::signbit(x); }
};

CORDON_FIELDS(Zero, value);
CORDON_MODEL(Zero, rule<&Zero::Negate>("Negate()"), rule<&Zero::IsNegative>("IsNegative(x)"));

struct Wire {
  int sent = 0;
  int landed = 0;

  void Send() { ++sent; }
  void Land() { ++landed; }
  bool IsIdle() const { return sent == landed; }
  bool IsBusy() const { return sent > landed; }
  bool IsSmall() const { return sent + landed <= 5; }
};

CORDON_FIELDS(Wire, sent, landed);
CORDON_MODEL(Wire, rule<&Wire::Send>("Send()").when<&Wire::IsIdle>(), rule<&Wire::Land>("Land()").when<&Wire::IsBusy>(),
             accepting<&Wire::IsIdle>().always_reachable(), recurring<&Wire::IsIdle>(), filter<&Wire::IsSmall>());

struct Dials {
  int wide = 0;
  int narrow = 0;
  std::vector<bool> log;

  void TurnWide() { wide = (wide + 1) % 500; }
  void TurnNarrow() { narrow = (narrow + 1) % 60; }
  void Append() { log.push_back(true); }
};

CORDON_FIELDS(Dials, wide, narrow, log);
CORDON_MODEL(Dials, rule<&Dials::TurnWide>("TurnWide()"), rule<&Dials::TurnNarrow>("TurnNarrow()"),
             rule<&Dials::Append>("Append()"));

/// Each condition reads its own row, and throws if that is erased.
struct Rows {
  std::map<int, bool> rows{{1, true}, {2, true}, {3, true}, {4, true}, {5, true}};

  void Erase(int row) { rows.erase(row); }
  void Clear() { rows[1] = rows[2] = false; }
  void Spoil() {
    rows[1] = false;
    rows.erase(2);
  }
  template <int Row>
  bool IsSet() const {
    return rows.at(Row);
  }
  bool Accepts() const { return rows.at(3); }
  bool Passes() const { return rows.at(4); }
};

CORDON_FIELDS(Rows, rows);
CORDON_MODEL(Rows, rule<&Rows::Erase>("Erase(row)"), rule<&Rows::Clear>("Clear()"), rule<&Rows::Spoil>("Spoil()"),
             invariant<&Rows::IsSet<1>>("first"), invariant<&Rows::IsSet<2>>("second"), accepting<&Rows::Accepts>(),
             filter<&Rows::Passes>(), sometimes<&Rows::IsSet<5>>("fifth"));

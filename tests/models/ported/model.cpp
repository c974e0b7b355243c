// This model has the forms that ports from Spec Explorer need.

#include <climits>
#include <cordon/model.hpp>

enum class Access : unsigned { Read = 1, Write = 2, Delete = 4, Lock = 0x100, Share = 0x80000000 };
enum class Topping : unsigned char { Cheese = 1, Olives = 2 };

struct Header {
  unsigned flags = 0;
  bool is_signed = false;
  bool is_last = false;
};

struct [[=cordon::model()]] Server {
  int count = 0;

  [[=cordon::rule(), =cordon::where("Condition.In(size, count, 5); Combination.Pairwise(size, a, b)")]] void Open(
      int size, bool a, bool b) {}
  [[=cordon::rule()]] void Grant(Access access) {}
  [[=cordon::rule()]] void Send(Header header) {}
  [[=cordon::rule()]] void Ring(bool loud) {}
  [[=cordon::rule()]] void Notify(bool urgent) {}
  [[=cordon::rule()]] void Seek([[=cordon::range(0, INT_MAX)]] int offset) {}
  [[=cordon::rule()]] void Move([[=cordon::range(-1, 1)]] int delta) {}
  [[=cordon::event(), =cordon::feature("Progress")]] void Progress([[=cordon::range(0, INT_MAX)]] int size) {}

  [[=cordon::rule(), =cordon::feature("Up")]] void Raise() { count = 1; }
  [[=cordon::rule(), =cordon::feature("Down")]] void Lower() { count = 0; }
  [[=cordon::rule("Read()"), =cordon::feature("Up")]] int ReadCount() const { return count; }
  [[=cordon::rule("Read()"), =cordon::feature("Down")]] int ReadNegatedCount() const { return -count; }
};

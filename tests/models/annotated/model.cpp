// Uses each annotation, and each kind of declaration that reflection must find.

#include <cordon/model.hpp>

// NOLINTNEXTLINE(modernize-use-using, performance-enum-size): C headers declare enums in this way.
typedef enum { Plain = 1, Spicy = 2 } Sauce;

namespace shop::kitchen {

enum class Size : std::uint8_t { Small = 1, Medium = 5, Large = 9, Default = Small };

struct Point {
  int x = 0;
  Size size = Size::Small;
};

template <int Capacity>
struct Shelf {
  std::set<int> items;

  bool HasSpace() const { return items.size() < Capacity; }

  [[=cordon::rule(), =cordon::when(&Shelf::HasSpace)]] void Put([[=cordon::range(1, Capacity + 1)]] int item) {
    items.insert(item);
  }
};

struct [[=cordon::model()]] Kitchen : Shelf<2> {
  struct Order {
    enum class Status : std::uint8_t { Open, Done };
    Status status = Status::Open;
    std::vector<Point> points;
  };

  std::optional<Order> order;
  [[=cordon::probe("open")]] bool is_open = true;

  static std::vector<int> GetDigits() { return {7, 8}; }
  std::vector<std::pair<int, char>> GetPairs() const { return {{static_cast<int>(items.size()), 'a'}, {9, 'b'}}; }
  bool IsEven(int number) const { return number % 2 == 0; }
  bool IsOdd(int number) const { return number % 2 != 0; }

  [[=cordon::rule("Take")]] void Remove([[=cordon::domain(&Kitchen::items)]] int item) { items.erase(item); }
  [[=cordon::rule(), =cordon::when(&Kitchen::is_open)]] void Close() { is_open = false; }
  [[=cordon::rule("Dial(digit)")]] void Dial([[=cordon::domain(&Kitchen::GetDigits)]] int /*unused*/) const {}
  [[=cordon::rule(), =cordon::rows(&Kitchen::GetPairs)]] int Pair(int number, char letter) const {
    return number + letter;
  }
  [[=cordon::rule()]] void Cook([[=cordon::range(Size::Small, Size::Medium)]] Size size) {
    order = Order{Order::Status::Done, {{1, size}}};
  }
  [[=cordon::rule()]] std::size_t Name([[=cordon::values("", "a\"b")]] const std::string& text) const {
    return text.size();
  }
  [[=cordon::rule()]] int Limit([[=cordon::values(std::nullopt, 3)]] std::optional<std::uint8_t> count) const {
    return count.value_or(0);
  }
  [[=cordon::rule()]] char Spell([[=cordon::range('a', 'c')]] char letter) const { return letter; }
  [[=cordon::rule()]] int Move([[=cordon::values(Point{2, Size::Large})]] Point point) const { return point.x; }
  [[=cordon::rule()]] int Resize(Size size) const { return static_cast<int>(size); }
  [[=cordon::rule("Swap(ref number)")]] void Swap([[=cordon::values(4)]] int& number) const { number = -number; }
  [[=cordon::rule()]] int Send(std::byte data) const { return std::to_integer<int>(data); }
  [[=cordon::rule()]] int Season(int sauce) const { return sauce; }
  [[=cordon::rule()]] int Weigh([[=cordon::range(0, 2'000'000'000)]] int grams) const { return grams / 1000; }

  [[=cordon::rule("Even"), =cordon::when(&Kitchen::IsEven), =cordon::rule("Odd"), =cordon::when(&Kitchen::IsOdd)]] int
  Halve([[=cordon::range(1, 4)]] int number) const {
    return number / 2;
  }

  [[=cordon::event()]] void Ready(int& count) const { count = static_cast<int>(items.size()); }

  [[=cordon::observe()]] std::size_t Count() const { return items.size(); }
  [[=cordon::accepting(), =cordon::always_reachable()]] bool IsOpen() const { return is_open; }
  [[=cordon::filter()]] bool LacksThree() const { return !items.contains(3); }
  [[=cordon::invariant("nothing is cooked while closed")]] bool IsConsistent() const { return is_open || !order; }
  [[=cordon::sometimes()]] bool IsFull() const { return !HasSpace(); }
};

}  // namespace shop::kitchen

namespace {

struct [[=cordon::model()]] Lamp {
  bool is_on = false;

  [[=cordon::rule()]] void Toggle() { is_on = !is_on; }
  [[=cordon::rule()]] void Wait() {}
  [[=cordon::eventually("it is lit")]] bool IsOn() const { return is_on; }
  [[=cordon::recurring("it is switched off")]] bool IsOff() const { return !is_on; }
};

}  // namespace

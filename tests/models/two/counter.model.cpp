#include <cordon/model.hpp>
#include <vector>

namespace shop {

struct Counter {
  int count = 0;
  int limit = 5;

  void Inc() {
    if (++count == 2) cordon::capture("two");
  }
  void Dec() {
    if (--count == 0) cordon::capture("zero");
  }
  void Reset() { count = 0; }
  void Jump(int to) {
    if (to == count) return cordon::disabled();
    count = to;
  }
  int Sum(int a, int b) const { return a + b + count; }
  int Pick(int a, int b, int c) const { return a + b + c + count; }

  std::vector<int> Below() const {
    std::vector<int> values(count + 1);
    std::ranges::generate(values, [next = 0]() mutable { return next++; });
    return values;
  }
  std::vector<std::pair<int, int>> Rows() const { return {{count, 1}, {1, count + 5}}; }
  bool Differ(int a, int b, int /*c*/) const { return a != b + count; }
  bool Positive() const { return count > 0; }
  bool Zero() const { return count == 0; }
  bool Small() const { return count <= limit; }
  bool Sane() const { return count != 7; }
  bool Three() const { return count == 3; }
};

}  // namespace shop

using shop::Counter;
CORDON_FIELDS(Counter, count, limit);
CORDON_MODEL(Counter, cordon::rule<&Counter::Inc>("Inc()"),
             cordon::rule<&Counter::Dec>("Dec()").when<&Counter::Positive>(), cordon::rule<&Counter::Reset>("Reset()"),
             cordon::rule<&Counter::Jump>("Jump(to)").domain<&Counter::Below>("to"),
             cordon::rule<&Counter::Sum>("Sum(a, b)").rows<&Counter::Rows>(),
             cordon::rule<&Counter::Pick>("Pick(a, b, c)").when<&Counter::Differ>(),
             cordon::accepting<&Counter::Zero>(), cordon::filter<&Counter::Small>(),
             cordon::invariant<&Counter::Sane>("never seven"), cordon::sometimes<&Counter::Three>("reaches three"),
             cordon::probe<&Counter::Three>("three"));

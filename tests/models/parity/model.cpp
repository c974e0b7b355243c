#include <cordon/model.hpp>

struct Parity {
  int odd = 0;

  int A(int x) { return odd = (odd + x) % 2; }
  void B() const {}
  void C() { odd = 1 - odd; }
  bool Odd() const { return odd == 1; }
  bool Even() const { return odd == 0; }
};

CORDON_FIELDS(Parity, odd);
CORDON_MODEL(Parity, cordon::rule<&Parity::A>("A(x)"), cordon::rule<&Parity::B>("B()").when<&Parity::Odd>(),
             cordon::rule<&Parity::C>("C()"), cordon::accepting<&Parity::Even>());

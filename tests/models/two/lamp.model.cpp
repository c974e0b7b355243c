#include <cordon/model.hpp>

namespace shop {

struct Lamp {
  bool on = false;

  void Toggle() { on = !on; }
  void Reset() { on = false; }
};

}  // namespace shop

CORDON_FIELDS(shop::Lamp, on);
CORDON_MODEL(shop::Lamp, cordon::rule<&shop::Lamp::Toggle>("Toggle()"), cordon::rule<&shop::Lamp::Reset>("Reset()"));

#pragma once

// This is what `cordon` precompiles, and includes before the source of a model.

#define CORDON_PRECOMPILED
#include <cordon/model.hpp>
// model.hpp pops the single-letter macros at its end, so it must be included before they are pushed again.
#include <cordon/detail/push_macros.hpp>

// The inline functions of <string> use each type of string, and GCC would instantiate their members for every model.
static_assert([]<class... Char>(Char... character) {
  return ((std::basic_string<Char>(40, character).append(std::basic_string<Char>(&character, 1)).size() == 41) && ...);
}('a', L'a', u8'a', u'a', U'a'));

#ifdef __cpp_impl_reflection
namespace cordon::detail {

/// GCC stores only the instantiations that a constant expression has needed. Evaluating this model here spares
/// each real model most of those of the standard library.
struct [[=cordon::model()]] SampleModel {
  std::vector<int> items;

  bool HasItems() const { return !items.empty(); }
  [[=cordon::rule(), =cordon::when(&SampleModel::HasItems)]] bool Find([[=cordon::range(1, 2)]] int x) {
    return x == 1;
  }
  [[=cordon::rule()]] void Put([[=cordon::values("a")]] const std::string& text);
  [[=cordon::observe()]] std::vector<int> GetItems() const { return items; }
};

static_assert(ModelLowering(^^SampleModel).parts.size() == 3);
static_assert(ExportScanner(^^CordonHeaderEnd).exports.empty());

}  // namespace cordon::detail
#endif

CORDON_EACH_LETTER(pop_macro)

#include "formats/cpp/test_helpers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

namespace cordon::formats {
namespace {

constexpr const char* exit_guard_source =
    R"(/// Fails the program if the system calls exit() during a test. A process that the system forks may call it.
struct CordonExitGuard {
  CordonExitGuard() {
    [[maybe_unused]] static const bool is_registered = register_handlers();
    is_test_running = true;
  }
  ~CordonExitGuard() { is_test_running = false; }

  static bool register_handlers() {
#if __has_include(<pthread.h>)
    pthread_atfork(nullptr, nullptr, [] { is_test_running = false; });
#endif
    return 0 == std::atexit([] {
      if (!is_test_running) return;
      std::fputs("FAILED: the system called exit() during a test\n", stderr);
      std::fflush(nullptr);
      std::_Exit(EXIT_FAILURE);
    });
  }
  static inline bool is_test_running = false;
};

)";

constexpr const char* tolerance_helper_source =
    R"(/// Equal to what lies within the tolerance: relative, but absolute below 1.
struct CordonNear {
  long double value;
  long double tolerance;

  friend bool operator==(long double got, CordonNear near) {
    if (!std::isfinite(near.value)) return got == near.value || (std::isnan(got) && std::isnan(near.value));
    return std::fabs(got - near.value) <= near.tolerance * std::fmax(1.0L, std::fabs(near.value));
  }
  friend std::ostream& operator<<(std::ostream& out, CordonNear near) { return out << "about " << std::setprecision(17) << near.value; }
};

)";

constexpr const char* items_helper_template =
    R"(template <class T, class = void>
inline constexpr bool cordon_is_range = false;
template <class T>
inline constexpr bool cordon_is_range<T, std::void_t<typename T::iterator>> = !std::is_convertible_v<T, std::string_view>;
template <class T, class = void>
inline constexpr bool cordon_has_keys = false;
template <class T>
inline constexpr bool cordon_has_keys<T, std::void_t<typename T::key_type>> = true;
template <class T, class = void>
inline constexpr bool cordon_is_tuple = false;
template <class T>
inline constexpr bool cordon_is_tuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;
template <class T, class = void>
inline constexpr bool cordon_is_optional = false;
template <class T>
inline constexpr bool cordon_is_optional<T, std::void_t<decltype(std::declval<T>().has_value())>> = true;

/// Equal to a value with the same items, whatever the order or the comparator of its sets and maps.
template <class Expected>
struct CordonItems {{
  template <class A, class B>
  static bool is_equal(const A& actual, const B& expected) {{
    const auto has_equal_items = [](const auto& a, const auto& b) {{ return is_equal(a, b); }};
    if constexpr (cordon_has_keys<B>) {{
      return actual.size() == expected.size() && std::is_permutation(actual.begin(), actual.end(), expected.begin(), has_equal_items);
    }} else if constexpr (cordon_is_range<B>) {{
      return std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), has_equal_items);
    }} else if constexpr (cordon_is_tuple<B>) {{
      return std::apply([&](const auto&... a) {{ return std::apply([&](const auto&... b) {{ return (is_equal(a, b) && ...); }}, expected); }}, actual);
    }} else if constexpr (cordon_is_optional<A> && cordon_is_optional<B>) {{
      return actual && expected ? is_equal(*actual, *expected) : !actual && !expected;
    }} else {{
      return actual == expected;
    }}
  }}
  template <class Actual, class = std::enable_if_t<cordon_is_range<Actual> || cordon_is_tuple<Actual> || cordon_is_optional<Actual>>>
  friend bool operator==(const Actual& actual, const CordonItems& items) {{ return is_equal(actual, items.value); }}
  template <class Item>
  friend bool operator==(const std::optional<Item>& actual, const CordonItems& items) {{
    if constexpr (cordon_is_optional<Expected>) return is_equal(actual, items.value);
    else return actual && is_equal(*actual, items.value);
  }}
  friend std::ostream& operator<<(std::ostream& out, const CordonItems& items) {{ return out << {}(items.value); }}

  Expected value;
}};
template <class Expected>
CordonItems<Expected> cordon_items(Expected value) {{ return {{std::move(value)}}; }}

)";

constexpr const char* dispatch_helper_source =
    R"(/// Makes `call` on the first adapter that has its method.
template <class Call, class Adapter, class... Other>
decltype(auto) cordon_dispatch(Call call, Adapter& adapter, [[maybe_unused]] Other&... other) {
  if constexpr (std::is_invocable_v<Call, Adapter&> || sizeof...(Other) == 0) {
    return call(adapter);
  } else {
    return cordon_dispatch(call, other...);
  }
}

)";

}  // namespace

std::string generate_helpers(std::string_view code, std::string_view stringify_function) {
  std::string helpers = "using namespace std::string_literals;\n\n";
  if (code.contains("CordonExitGuard ")) helpers += exit_guard_source;
  if (code.contains("CordonNear{")) helpers += tolerance_helper_source;
  if (code.contains("cordon_items(")) helpers += fmt::format(items_helper_template, stringify_function);
  if (code.contains("cordon_dispatch(")) helpers += dispatch_helper_source;
  return helpers;
}

std::string generate_standard_includes(std::string_view code) {
  const std::map<std::string, std::vector<std::string>> names_by_header{
      {"algorithm", {"count_if", "equal", "is_permutation"}},
      {"array", {"array"}},
      {"bitset", {"bitset"}},
      {"chrono", {"chrono"}},
      {"cmath", {"fabs", "ldexp"}},
      {"cstdio", {"fputs"}},
      {"cstdlib", {"strtoll", "atexit"}},
      {"cstring", {"memcpy"}},
      {"deque", {"deque"}},
      {"iomanip", {"setprecision"}},
      {"iterator", {"next"}},
      {"limits", {"numeric_limits"}},
      {"list", {"list"}},
      {"map", {"map", "multimap"}},
      {"memory", {"shared_ptr"}},
      {"optional", {"optional"}},
      {"set", {"set", "multiset"}},
      {"string", {""}},
      {"string_view", {"string_view"}},
      {"type_traits", {"void_t", "is_invocable"}},
      {"stdexcept",
       {"exception", "runtime_error", "logic_error", "out_of_range", "invalid_argument", "length_error",
        "domain_error"}},
      {"tuple", {"tuple", "get", "pair"}},
      {"unordered_map", {"unordered_m"}},
      {"unordered_set", {"unordered_set", "unordered_multiset"}},
      {"utility", {"exchange"}},
      {"variant", {"variant"}},
      {"vector", {"vector"}}};
  std::string lines;
  for (const auto& [header, header_names] : names_by_header) {
    const auto is_used = [&](const std::string& name) { return code.contains("std::" + name); };
    if (std::ranges::any_of(header_names, is_used)) lines += fmt::format("#include <{}>\n", header);
  }
  if (code.contains("pthread_atfork(")) lines += "#if __has_include(<pthread.h>)\n#include <pthread.h>\n#endif\n";
  return lines;
}

}  // namespace cordon::formats

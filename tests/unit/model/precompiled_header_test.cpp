#include "model/precompiled_header.hpp"

#include <catch2/catch.hpp>

using cordon::model::can_use_precompiled_header;

TEST_CASE("a source uses the precompiled header if only comments and standard headers precede Cordon's") {
  CHECK(can_use_precompiled_header("#include <cordon/model.hpp>\n"));
  CHECK(can_use_precompiled_header(
      "\xEF\xBB\xBF// a\r\n/* b\r\n */\r\n#include <set>  // c\r\n# include \"cordon/bthreads.hpp\"\r\n"));
}

TEST_CASE("a source that may configure or avoid Cordon's header does not use the precompiled one") {
  const std::string preamble =
      GENERATE("#define _GLIBCXX_DEBUG\n", "#include \"config.hpp\"\n", "#include <my/config.hpp>\n", "#if 0\n", "// ",
               "// a \\\n", "/* a */ int model; /* b */\n");
  CHECK_FALSE(can_use_precompiled_header(preamble + "#include <cordon/model.hpp>\n"));
}

TEST_CASE("a source with a very long preamble is compiled without the precompiled header") {
  std::string text;
  for (int line = 0; line < 100'000; ++line) text += "// a\n";
  CHECK_FALSE(can_use_precompiled_header(text + "#include <cordon/model.hpp>\n"));
}

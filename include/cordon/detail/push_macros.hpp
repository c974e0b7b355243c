// Models are often sized with a macro such as -D N=5, and templates here and in Boost use the same single letters. So
// those macros are pushed and undefined here. The including header pops them at its end, so there is no include guard.

// clang-format off
#define CORDON_PRAGMA(text) _Pragma(#text)
#define CORDON_EACH_LETTER(what) \
  CORDON_PRAGMA(what("A")) CORDON_PRAGMA(what("B")) CORDON_PRAGMA(what("C")) CORDON_PRAGMA(what("D")) \
  CORDON_PRAGMA(what("E")) CORDON_PRAGMA(what("F")) CORDON_PRAGMA(what("G")) CORDON_PRAGMA(what("H")) \
  CORDON_PRAGMA(what("I")) CORDON_PRAGMA(what("J")) CORDON_PRAGMA(what("K")) CORDON_PRAGMA(what("L")) \
  CORDON_PRAGMA(what("M")) CORDON_PRAGMA(what("N")) CORDON_PRAGMA(what("O")) CORDON_PRAGMA(what("P")) \
  CORDON_PRAGMA(what("Q")) CORDON_PRAGMA(what("R")) CORDON_PRAGMA(what("S")) CORDON_PRAGMA(what("T")) \
  CORDON_PRAGMA(what("U")) CORDON_PRAGMA(what("V")) CORDON_PRAGMA(what("W")) CORDON_PRAGMA(what("X")) \
  CORDON_PRAGMA(what("Y")) CORDON_PRAGMA(what("Z"))
// clang-format on

CORDON_EACH_LETTER(push_macro)
#undef A
#undef B
#undef C
#undef D
#undef E
#undef F
#undef G
#undef H
#undef I
#undef J
#undef K
#undef L
#undef M
#undef N
#undef O
#undef P
#undef Q
#undef R
#undef S
#undef T
#undef U
#undef V
#undef W
#undef X
#undef Y
#undef Z

#pragma once

struct Adapter {
  void Step() {}
  void Unlock() {}
  bool Overflow() { return true; }
};

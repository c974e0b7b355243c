#pragma once

#include <stdexcept>

#include "app.hpp"

// An event has no result, so the adapter does the checking: an exception fails the test.
class MorningTest {
 public:
  void OpenApp() { expect(app_.open(), "to open"); }
  void WakeUp() { expect(app_.wake_up(), "to wake up"); }
  void Wear(const std::string& garment) { expect(app_.wear(garment), "to wear " + garment); }
  void BrushTeeth() { expect(app_.log("teeth"), "to brush teeth"); }
  void Eat(const std::string& food) { expect(app_.log(food), "to eat " + food); }
  void TidyUp() { expect(app_.log("tidy"), "to tidy up"); }
  void GoOut() { expect(app_.go_out(), "to go out"); }

  void TryShoes() { expect(!app_.wear("shoes"), "shoes before socks to be refused"); }
  void TrySocks() { expect(!app_.wear("socks"), "socks after shoes to be refused"); }

 private:
  static void expect(bool holds, const std::string& what) {
    if (!holds) throw std::runtime_error("expected " + what);
  }

  App app_;
};

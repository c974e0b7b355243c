#pragma once

#include <stdexcept>

#include "shop.hpp"

// One method for each event. Each test gets a fresh one, and an exception fails it.
struct Adapter {
  Shop shop;

  void LogIn() { shop.log_in(); }
  void Add(const std::string& item) { shop.add(item); }
  void Pay() {
    if (shop.pay() != 2) throw std::runtime_error("expected to pay for two items");
  }
};

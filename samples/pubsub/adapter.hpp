#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "cordon_test.hpp"

// Cord's `new Publisher` makes one of these, and `p.Publish("rain")` calls it.
class Publisher {
 public:
  using Listener = std::function<void(const std::string&)>;

  void Publish(const std::string& news) const {
    std::for_each(listeners_.rbegin(), listeners_.rend(), [&](const Listener& listener) { listener(news); });
  }
  void listen(Listener listener) { listeners_.push_back(std::move(listener)); }

 private:
  std::vector<Listener> listeners_;
};

class Subscriber {
 public:
  explicit Subscriber(Publisher& source) {
    source.listen([this](const std::string& news) { cordon::emit("Received", this, news); });
  }
};

#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>

// The code under test: a chat server with a courier thread for each sender.
class Server {
 public:
  using Id = std::uint64_t;
  using Deliver = std::function<void(Id receiver, Id sender, const std::string& text)>;

  explicit Server(Deliver deliver) : deliver_(std::move(deliver)) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  Id join();
  void leave(Id user);
  void post(Id sender, const std::string& text);

 private:
  struct Member {
    bool present = true;
    std::deque<std::pair<Id, std::string>> outbox;
    std::thread courier;
  };

  void carry(Id sender, Member& member);

  Deliver deliver_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::mt19937_64 random_{std::random_device()()};
  std::map<Id, Member> members_;
  bool closing_ = false;
};

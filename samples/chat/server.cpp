#include "server.hpp"

Server::~Server() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (auto& [id, member] : members_) member.courier.join();
}

Server::Id Server::join() {
  const std::scoped_lock lock(mutex_);
  const Id id = random_();
  Member& member = members_[id];
  member.courier = std::thread(&Server::carry, this, id, std::ref(member));
  return id;
}

void Server::leave(Id user) {
  const std::scoped_lock lock(mutex_);
  members_.at(user).present = false;
}

void Server::post(Id sender, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [receiver, member] : members_) {
    if (receiver != sender && member.present) members_.at(sender).outbox.emplace_back(receiver, text);
  }
  changed_.notify_all();
}

void Server::carry(Id sender, Member& member) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !member.outbox.empty(); });
    if (closing_) return;
    const auto [receiver, text] = member.outbox.front();
    member.outbox.pop_front();
    const std::chrono::microseconds latency(random_() % 200);
    lock.unlock();
    std::this_thread::sleep_for(latency);
    deliver_(receiver, sender, text);
    lock.lock();
  }
}

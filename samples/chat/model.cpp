// A chat room. Each post reaches every other member once. One sender's posts arrive in order; all else may race.

#include <cordon/model.hpp>
#include <deque>
#include <map>
#include <set>
#include <string>

using User = cordon::Handle<"User">;

struct [[=cordon::model()]] Room {
  std::set<User> members;
  std::map<std::pair<User, User>, std::deque<std::string>> on_the_way;  // by receiver and sender

  [[=cordon::accepting()]] bool AllDelivered() const { return on_the_way.empty(); }
  bool IsOnTheWay(User receiver, User sender) const { return on_the_way.contains({receiver, sender}); }

  [[=cordon::rule()]] User Join() { return *members.insert(cordon::fresh<User>()).first; }
  [[=cordon::rule(), =cordon::when(&Room::AllDelivered)]] void Leave(User user) { members.erase(user); }

  [[=cordon::rule()]] void Post(User sender, const std::string& text) {
    for (const User receiver : members) {
      if (receiver != sender) on_the_way[{receiver, sender}].push_back(text);
    }
  }

  [[=cordon::event(), =cordon::when(&Room::IsOnTheWay)]] void Received(User receiver, User sender, std::string& text) {
    std::deque<std::string>& texts = on_the_way.at({receiver, sender});
    text = texts.front();
    texts.pop_front();
    if (texts.empty()) on_the_way.erase({receiver, sender});
  }
};

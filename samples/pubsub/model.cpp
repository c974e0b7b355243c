#include <cordon/model.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

using Publisher = cordon::Handle<"Publisher">;
using Subscriber = cordon::Handle<"Subscriber">;

struct Subscription {
  Publisher source;
  std::vector<std::string> owed;
};

struct [[=cordon::model()]] Topics {
  std::set<Publisher> publishers;
  std::map<Subscriber, Subscription> subscriptions;

  bool IsOwed(Subscriber subscriber) const { return !subscriptions.at(subscriber).owed.empty(); }

  [[=cordon::rule("new Publisher")]] Publisher NewPublisher() {
    return *publishers.insert(cordon::fresh<Publisher>()).first;
  }

  [[=cordon::rule("new Subscriber")]] Subscriber NewSubscriber(Publisher source) {
    const auto subscriber = cordon::fresh<Subscriber>();
    subscriptions[subscriber].source = source;
    return subscriber;
  }

  [[=cordon::rule("Publish(this, news)")]] void Publish(Publisher publisher, const std::string& news) {
    for (auto& [subscriber, subscription] : subscriptions) {
      if (subscription.source == publisher) subscription.owed.push_back(news);
    }
  }

  [[=cordon::event("Received(this, news)"), =cordon::when(&Topics::IsOwed)]] void Received(Subscriber subscriber,
                                                                                           std::string& news) {
    std::vector<std::string>& owed = subscriptions.at(subscriber).owed;
    news = owed.front();
    owed.erase(owed.begin());
  }

  [[=cordon::accepting()]] bool NothingOwed() const {
    return std::ranges::none_of(subscriptions, [&](const auto& entry) { return IsOwed(entry.first); });
  }
};

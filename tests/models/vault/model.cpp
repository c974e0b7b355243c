// This models a system that generates values, throws, rounds, and has some unspecified results.

#include <cordon/model.hpp>
#include <map>
#include <stdexcept>

using Ticket = cordon::Handle<"Ticket">;
using Amount = cordon::Handle<"Amount">;

struct Vault {
  std::map<Ticket, int> stored;
  Amount start;

  Ticket Store(int value) {
    const auto ticket = cordon::fresh<Ticket>();
    stored[ticket] = value;
    return ticket;
  }
  int Take(Ticket ticket) {
    if (!stored.contains(ticket)) return cordon::throws<std::out_of_range, int>();
    return stored.extract(ticket).mapped();
  }
  Ticket Find(int value) const {
    for (const auto& [ticket, kept] : stored) {
      if (kept == value) return ticket;
    }
    return {};
  }
  Amount Balance() { return start ? start : start = cordon::fresh<Amount>(); }
  cordon::Computed<Amount, int> BalanceWith(int more) const { return cordon::computed("Plus", start, more); }
  double Third() const { return static_cast<double>(stored.size() + 1) / 3; }
  int Noise() const { return stored.empty() ? cordon::unchecked<int>() : 0; }
  int Roll() const { return cordon::choose({1, 2, 3}) + static_cast<int>(stored.size()); }
  void Note(const std::string& requirement) {
    cordon::capture(requirement);
    stored.clear();
  }
};

CORDON_FIELDS(Vault, stored, start);
CORDON_MODEL(Vault, cordon::rule<&Vault::Store>("Store(value)"), cordon::rule<&Vault::Take>("Take(ticket)"),
             cordon::rule<&Vault::Find>("Find(value)"), cordon::rule<&Vault::Balance>("Balance()"),
             cordon::rule<&Vault::BalanceWith>("BalanceWith(more)"), cordon::rule<&Vault::Third>("Third()"),
             cordon::rule<&Vault::Noise>("Noise()"), cordon::rule<&Vault::Roll>("Roll()"),
             cordon::rule<&Vault::Note>("Note(requirement)"));

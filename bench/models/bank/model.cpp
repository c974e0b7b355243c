// Models transfers of three units among N accounts, as bench/peers/bank.pml does.
// Each state is large, and has N * N argument rows.
#include <array>
#include <cordon/model.hpp>

#ifndef N
#define N 4
#endif

struct Account {
  int balance = 0;
  int limit = 1000;
  int owner = 0;
  int branch = 0;
};

struct Bank {
  std::array<Account, N> accounts{{{.balance = 3}}};

  void Transfer(int from, int to) {
    --accounts[from - 1].balance;
    ++accounts[to - 1].balance;
  }
  bool CanPay(int from, int /*to*/) const { return accounts[from - 1].balance > 0; }
};

CORDON_FIELDS(Account, balance, limit, owner, branch);
CORDON_FIELDS(Bank, accounts);
CORDON_MODEL(Bank, cordon::rule<&Bank::Transfer>("Transfer(from, to)").when<&Bank::CanPay>());

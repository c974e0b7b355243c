// What a shop should allow, one requirement to a thread.

#include <cordon/bthreads.hpp>

using namespace cordon;

const Event LogIn("LogIn"), Pay("Pay");
const EventOf<std::string> Add("Add(item)");

BThread shopping() {
  co_await anyOrder(Add("tea"), Add("milk"));
  co_await request(Pay);
}

BThread account() { co_await request(LogIn); }

const auto log_in_to_pay = block(Pay).until(LogIn);

CORDON_BTHREADS(Requirements, shopping, account, log_in_to_pay);

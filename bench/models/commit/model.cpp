// Models two-phase commit with N resource managers, as bench/peers/commit.pml does.
// A message can be received at any time after it is sent.
#include <algorithm>
#include <array>
#include <cordon/model.hpp>
#include <cstdint>

#ifndef N
#define N 3
#endif

enum class Phase : std::uint8_t { Working, Prepared, Committed, Aborted };

struct Protocol {
  std::array<Phase, N> manager{};
  Phase coordinator = Phase::Working;
  std::array<bool, N> received_prepared{};
  std::array<bool, N> sent_prepared{};
  bool sent_commit = false;
  bool sent_abort = false;

  void Commit() {
    coordinator = Phase::Committed;
    sent_commit = true;
  }
  void Abort() {
    coordinator = Phase::Aborted;
    sent_abort = true;
  }
  void ReceivePrepared(int r) { received_prepared[r - 1] = true; }
  void Prepare(int r) {
    manager[r - 1] = Phase::Prepared;
    sent_prepared[r - 1] = true;
  }
  void AbortLocally(int r) { manager[r - 1] = Phase::Aborted; }
  void ReceiveCommit(int r) { manager[r - 1] = Phase::Committed; }

  bool IsUndecided() const { return coordinator == Phase::Working; }
  bool AreAllPrepared() const { return std::count(received_prepared.begin(), received_prepared.end(), true) == N; }
  bool HasSentPrepared(int r) const { return sent_prepared[r - 1]; }
  bool IsWorking(int r) const { return manager[r - 1] == Phase::Working; }
  bool HasSentCommit() const { return sent_commit; }
  bool HasSentAbort() const { return sent_abort; }
};

CORDON_ENUM(Phase, Working, Prepared, Committed, Aborted);
CORDON_FIELDS(Protocol, manager, coordinator, received_prepared, sent_prepared, sent_commit, sent_abort);
CORDON_MODEL(
    Protocol,
    cordon::rule<&Protocol::Commit>("Commit()").when<&Protocol::IsUndecided>().when<&Protocol::AreAllPrepared>(),
    cordon::rule<&Protocol::Abort>("Abort()").when<&Protocol::IsUndecided>(),
    cordon::rule<&Protocol::ReceivePrepared>("ReceivePrepared(r)")
        .when<&Protocol::IsUndecided>()
        .when<&Protocol::HasSentPrepared>(),
    cordon::rule<&Protocol::Prepare>("Prepare(r)").when<&Protocol::IsWorking>(),
    cordon::rule<&Protocol::AbortLocally>("AbortLocally(r)").when<&Protocol::IsWorking>(),
    cordon::rule<&Protocol::ReceiveCommit>("ReceiveCommit(r)").when<&Protocol::HasSentCommit>(),
    cordon::rule<&Protocol::AbortLocally>("ReceiveAbort(r)").when<&Protocol::HasSentAbort>());

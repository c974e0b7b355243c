// The alternating-bit protocol, as in Elyasaf, Farchi, Margalit, Weiss and Weiss, "Generalized Coverage Criteria for
// Combinatorial Sequence Testing" (2023). Both channels hold two, and may lose and reorder.

#include <cordon/model.hpp>
#include <vector>

struct Frame {
  bool bit = false;
  int message = 0;
};

struct [[=cordon::model()]] Protocol {
  static constexpr int messages = 6;

  bool sender_bit = false;
  bool receiver_bit = false;
  int acknowledged = 0;
  std::vector<Frame> data;
  std::vector<bool> acks;
  std::vector<int> received;
  bool has_verdict = false;

  bool MaySend() const { return data.size() < 2 && acknowledged < messages; }
  bool HasNewFrame() const { return acks.size() < 2 && !data.empty() && data.front().bit == receiver_bit; }
  bool HasOldFrame() const { return acks.size() < 2 && !data.empty() && data.front().bit != receiver_bit; }
  bool HasAck() const { return !acks.empty(); }
  bool HasNewAck() const { return HasAck() && acks.front() != sender_bit; }
  bool HasOldAck() const { return HasAck() && acks.front() == sender_bit; }
  bool DataIsFull() const { return data.size() == 2; }
  bool AcksAreFull() const { return acks.size() == 2; }
  bool IsDone() const { return acknowledged == messages && !has_verdict; }
  bool AllCame() const { return received == std::vector{0, 1, 2, 3, 4, 5}; }
  bool SomeWentWrong() const { return !AllCame(); }

  [[=cordon::rule("send"), =cordon::when(&Protocol::MaySend)]] void Send() {
    data.push_back({sender_bit, acknowledged});
  }

  [[=cordon::rule("recAck"), =cordon::when(&Protocol::HasNewFrame)]] void Accept() {
    received.push_back(data.front().message);
    receiver_bit = !receiver_bit;
    Answer();
  }
  [[=cordon::rule("recNak"), =cordon::when(&Protocol::HasOldFrame)]] void Answer() {
    LoseData();
    acks.push_back(receiver_bit);
  }

  [[=cordon::rule("ackOk"), =cordon::when(&Protocol::HasNewAck)]] void Advance() {
    LoseAck();
    sender_bit = !sender_bit;
    ++acknowledged;
  }
  [[=cordon::rule("ackNok"), =cordon::when(&Protocol::HasOldAck)]] void IgnoreAck() { LoseAck(); }

  [[=cordon::rule("t2rLoss"), =cordon::when(&Protocol::DataIsFull)]] void LoseData() { data.erase(data.begin()); }
  [[=cordon::rule("t2rReorder"), =cordon::when(&Protocol::DataIsFull)]] void SwapData() { std::swap(data[0], data[1]); }
  [[=cordon::rule("r2tLoss"), =cordon::when(&Protocol::HasAck)]] void LoseAck() { acks.erase(acks.begin()); }
  [[=cordon::rule("r2tReorder"), =cordon::when(&Protocol::AcksAreFull)]] void SwapAcks() { acks = {acks[1], acks[0]}; }

  [[=cordon::rule("success"), =cordon::when(&Protocol::IsDone), =cordon::when(&Protocol::AllCame)]] void Succeed() {
    has_verdict = true;
  }
  [[=cordon::rule("fail"), =cordon::when(&Protocol::IsDone), =cordon::when(&Protocol::SomeWentWrong)]] void Fail() {
    has_verdict = true;
  }
};

// Models with free values, and with guards in the bodies of their rules.
#include <cordon/model.hpp>
#include <set>

#include "types.hpp"

using cordon::accepting;
using cordon::event;
using cordon::rule;
using cordon::Symbolic;

CORDON_FIELDS(Info, is_valid, name, weights);

/// Its rules ignore most of what the system reports.
struct Scale {
  bool is_busy = false;

  void Weigh() { is_busy = true; }
  void Done(bool& ok, int& code, int /*milliseconds*/, const std::string& /*note*/, const std::vector<Info>& /*log*/) {
    ok = true;
    cordon::unchecked(code);
    is_busy = false;
  }
  void Read(int& grams, int& time) const {
    grams = 5;
    cordon::unchecked(time);
  }
  bool IsBusy() const { return is_busy; }
  bool IsIdle() const { return !is_busy; }
};
CORDON_FIELDS(Scale, is_busy);
CORDON_MODEL(Scale, rule<&Scale::Weigh>("Weigh()").when<&Scale::IsIdle>(), rule<&Scale::Read>("Read(grams, time)"),
             event<&Scale::Done>("Done(ok, code, milliseconds, note, log)").when<&Scale::IsBusy>(),
             accepting<&Scale::IsIdle>());

/// It stores no value of the system, so only a scenario can.
struct Desk {
  bool is_asked = false;

  int Open() const { return cordon::unchecked<int>(); }
  int GetLast() const { return cordon::unchecked<int>(); }
  int GetSeven() const { return 7; }
  bool Use(int /*id*/) const { return true; }
  bool IsEven(int id) const { return id % 2 == 0; }
  bool IsCommon(int id) const { return id != 4711; }
  Info Describe() const { return cordon::unchecked<Info>(); }
  bool Check(const Info& /*info*/) const { return true; }
  void Ask() { is_asked = true; }
  void Assigned(int /*id*/) { is_asked = false; }
  bool IsAsked() const { return is_asked; }
  bool IsIdle() const { return !is_asked; }
};
CORDON_FIELDS(Desk, is_asked);
CORDON_MODEL(Desk, rule<&Desk::Open>("Open()"), rule<&Desk::GetLast>("GetLast()"), rule<&Desk::GetSeven>("GetSeven()"),
             rule<&Desk::Use>("Use(id)"), rule<&Desk::IsEven>("IsEven(id)"), rule<&Desk::IsCommon>("IsCommon(id)"),
             rule<&Desk::Describe>("Describe()"), rule<&Desk::Check>("Check(info)"),
             rule<&Desk::Ask>("Ask()").when<&Desk::IsIdle>(),
             event<&Desk::Assigned>("Assigned(id)").when<&Desk::IsAsked>(), accepting<&Desk::IsIdle>());

/// It stores the values of the system, which may be equal or zero.
struct Pool {
  std::set<Symbolic<int>> ids;
  std::optional<Symbolic<std::string>> token;
  bool is_requested = false;

  Symbolic<int> Acquire() { return *ids.insert(cordon::fresh<Symbolic<int>>()).first; }
  bool Release(Symbolic<int> id) { return ids.erase(id) != 0; }
  void Request() { is_requested = true; }
  void Granted(Symbolic<std::string> new_token) {
    token = new_token;
    is_requested = false;
  }
  Symbolic<std::string> Surrender() { return *std::exchange(token, std::nullopt); }
  bool HasCapacity() const { return ids.size() < 2; }
  bool CanRequest() const { return !token && !is_requested; }
  bool HasToken() const { return token.has_value(); }
  bool IsRequested() const { return is_requested; }
  bool IsIdle() const { return !is_requested; }
};
CORDON_FIELDS(Pool, ids, token, is_requested);
CORDON_MODEL(Pool, rule<&Pool::Acquire>("Acquire()").when<&Pool::HasCapacity>(), rule<&Pool::Release>("Release(id)"),
             rule<&Pool::Request>("Request()").when<&Pool::CanRequest>(),
             event<&Pool::Granted>("Granted(token)").when<&Pool::IsRequested>(),
             rule<&Pool::Surrender>("Surrender()").when<&Pool::HasToken>(), accepting<&Pool::IsIdle>());

/// Its events depend on arguments that have no domain.
struct Meter {
  int reading = 8642;
  bool is_started = false;
  std::optional<Symbolic<int>> id;

  void Start() { is_started = true; }
  void Stopped(int code) {
    cordon::require(is_started);
    cordon::require(code != 731);
    is_started = false;
  }
  void Stored(int value) { reading = value; }
  void Matched(int value) const { cordon::require(value == reading); }
  void Reported(const Info& info) { is_started = info.is_valid; }
  void Create() { id = cordon::fresh<Symbolic<int>>(); }
  void Expired(Symbolic<int> expired_id) const { cordon::require(id && *id == expired_id); }
  bool IsZero() const { return id && *id == 0; }
  bool IsIdle() const { return !is_started; }
};
CORDON_FIELDS(Meter, reading, is_started, id);
CORDON_MODEL(Meter, rule<&Meter::Start>("Start()"), event<&Meter::Stopped>("Stopped(code)"),
             event<&Meter::Stored>("Stored(value)"), event<&Meter::Matched>("Matched(value)"),
             event<&Meter::Reported>("Reported(info)"), rule<&Meter::Create>("Create()"),
             event<&Meter::Expired>("Expired(id)"), rule<&Meter::IsZero>("IsZero()"), accepting<&Meter::IsIdle>());

struct Oven {
  int heat = 0;

  void Preheat(int degrees) {
    if (heat != 0) return cordon::disabled();
    heat = degrees;
  }
  int Reheat(int degrees) {
    cordon::require(heat == 0);
    return heat = degrees;
  }
  void Grill(int degrees) {
    if (degrees != 98765) return cordon::disabled();
    heat = degrees;
  }
  std::string Bake() {
    const int minutes = cordon::choose({10, 20, 30});
    RequireHeat(minutes * 10);
    return std::to_string(minutes);
  }
  void RequireHeat(int degrees) const { cordon::require(heat >= degrees); }
};
CORDON_FIELDS(Oven, heat);
CORDON_MODEL(Oven, rule<&Oven::Preheat>("Preheat(degrees)"), rule<&Oven::Reheat>("Reheat(degrees)"),
             rule<&Oven::Grill>("Grill(degrees)"), rule<&Oven::Bake>("Bake()"));

// This model is an arbitrary graph that a scenario's code assigns. Each edge is [from, to, call, result], and a call of
// -1 is an event.

#include <cordon/model.hpp>
#include <set>
#include <vector>

struct Table {
  std::vector<std::array<int, 4>> edges;
  std::set<int> ends;
  int at = 0;

  int Go(int call) {
    std::vector<std::array<int, 4>> options = edges;
    std::erase_if(options, [&](const auto& edge) { return edge[0] != at || edge[2] != call; });
    const std::array<int, 4> edge = cordon::choose(options);
    at = edge[1];
    return edge[3];
  }
  void Ping(int& what) { what = Go(-1); }
  bool AtEnd() const { return ends.contains(at); }
};

CORDON_FIELDS(Table, edges, ends, at);
CORDON_MODEL(Table, cordon::rule<&Table::Go>("Go(call)"), cordon::event<&Table::Ping>("Ping(what)"),
             cordon::accepting<&Table::AtEnd>());

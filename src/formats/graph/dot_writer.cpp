#include <algorithm>
#include <sstream>

#include "formats/graph/graph_formats.hpp"
#include "formats/step_text.hpp"
#include "formats/text_stream.hpp"
#include "process/subprocess.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "value/state_diff.hpp"

namespace cordon::formats {
namespace {

constexpr std::size_t max_label_line_length = 120;
constexpr std::size_t max_label_lines = 40;
/// The layout time of Graphviz grows much faster than the number of edges, so above this its iterations are limited.
constexpr std::size_t fast_layout_edge_threshold = 150;

/// Escapes `line`, since Graphviz interprets backslashes and HTML entities in a label.
std::string escape_dot_label(const std::string& line) {
  std::string text;
  for (const char c : truncate_text(escape_unprintable(line), max_label_line_length)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
    if (c == '&') text += "amp;";
  }
  return text;
}

std::string get_state_attributes(const Graph& graph, StateId state, bool has_undrawn_steps,
                                 std::vector<std::string>& lines) {
  const StateFlags flags = graph.flags[state];
  std::string attributes = flags.is_accepting ? R"(, peripheries=2, fillcolor="#e3f4e1")" : "";
  if (flags.is_error) {
    lines.push_back("error: " + *graph.errors.at(state));
    return R"(, fillcolor="#ffd9d6", color="#b3261e", penwidth=2)";
  }
  if (const auto violation = graph.liveness_violations.find(state); violation != graph.liveness_violations.end()) {
    lines.emplace_back(violation->second.kind);
    return R"(, fillcolor="#ffd9d6", color="#b3261e")";
  }
  if (flags.is_hot) lines.emplace_back("hot");
  if (flags.is_hot) attributes += R"(, color="#d9480f", penwidth=2)";
  if (graph.is_dead_end(state)) {
    lines.emplace_back("dead end");
    return R"(, fillcolor="#ffe8bf", color="#9a5b00")";
  }
  if (flags.is_truncated || has_undrawn_steps) {
    lines.emplace_back(flags.is_truncated ? "cut by a bound" : "more steps not drawn");
    attributes += R"(, style="rounded,filled,dashed")";
  }
  return attributes;
}

/// Assigns a colour to each b-thread that requests a step, in the order of first use.
class Palette {
 public:
  /// Returns attributes that draw one stroke for each of `requesting_threads`.
  std::string get_edge_attributes(const std::vector<std::string>& requesting_threads) {
    if (requesting_threads.empty()) return {};
    const auto get_colour = [this](const std::string& thread) {
      return colours[index_by_thread_.try_emplace(thread, index_by_thread_.size()).first->second % colours.size()];
    };
    return fmt::format(R"(, color="{}", fontcolor="{}")", join_strings(requesting_threads, ":", get_colour),
                       requesting_threads.size() == 1 ? get_colour(requesting_threads[0]) : "black");
  }

  std::string format_legend() const {
    if (index_by_thread_.empty()) return {};
    const std::string rows = join_strings(index_by_thread_, "", [](const auto& entry) {
      return fmt::format(R"(<br/><font color="{}">{}</font>)", colours[entry.second % colours.size()],
                         escape_html(truncate_text(escape_unprintable(entry.first), max_label_line_length)));
    });
    return fmt::format("  {{ rank=source; legend [shape=plaintext, style=\"\", label=<requested by{}>]; }}\n", rows);
  }

 private:
  static constexpr std::array colours{"#0060b0", "#c45100", "#00795a", "#a8348a",
                                      "#7a5c00", "#5b3fc4", "#007c91", "#b3261e"};
  std::map<std::string, std::size_t> index_by_thread_;
};

std::string format_caption(const Graph& graph, const DotOptions& options, std::uint32_t drawn_count) {
  std::string text = escape_dot_label(options.title) + "\\n" + format_count(graph.get_state_count(), "state") + ", " +
                     format_count(graph.edges.size(), "transition");
  if (!graph.is_complete) text += "; cut short by a bound";
  if (drawn_count < graph.get_state_count())
    text +=
        fmt::format("\\nonly the first {} are drawn; PictureBound sets how many", format_count(drawn_count, "state"));
  return text;
}

void write_states(const Graph& graph, std::uint32_t drawn_count, TextStream& text) {
  const auto generator = graph.machine->make_successor_generator();
  auto cursor = graph.states.make_cursor();
  for (const StateId state : make_id_range<StateId>(drawn_count)) {
    std::vector<std::string> lines = format_fields(generator->describe_state(cursor.read_next()));
    if (lines.size() > max_label_lines) lines[max_label_lines - 1] = "...";
    lines.resize(std::min(lines.size(), max_label_lines));
    lines.insert(lines.begin(), fmt::format("S{}", state));
    const bool has_undrawn_steps =
        std::ranges::any_of(graph.get_out_edges(state), [&](const Edge& edge) { return edge.target >= drawn_count; });
    const std::string attributes = get_state_attributes(graph, state, has_undrawn_steps, lines);
    text.print(FMT_COMPILE("  s{} [label=\"{}\"{}];\n"), state, join_strings(lines, "\\n", escape_dot_label),
               attributes);
  }
}

/// Writes one arrow for all edges that have the same source, target and colours, and then the legend of the colours.
void write_edges(const Graph& graph, const DotOptions& options, std::uint32_t drawn_count, TextStream& text) {
  TextCache<LabelId> labels([&](LabelId id) {
    const LabelTable::Entry& label = graph.machine->get_labels()[id];
    const std::string tags = label.requirements.empty() ? "" : " [" + join_strings(label.requirements) + ']';
    return escape_dot_label((label.action->is_event ? "event " : "") + label.name + tags);
  });
  Palette palette;
  TextCache<LabelId> edge_attributes([&](LabelId id) {
    return '"' + palette.get_edge_attributes(graph.machine->get_labels()[id].requesting_threads);
  });
  const auto get_arrow_key = [&](const Edge& edge) {
    return std::pair<StateId, Bytes>(edge.target, edge_attributes[edge.label]);
  };
  std::vector<Edge> edges;
  for (const StateId state : make_id_range<StateId>(drawn_count)) {
    edges.assign(graph.get_out_edges(state).begin(), graph.get_out_edges(state).end());
    // The cache must not grow while the sort holds views of it.
    for (const Edge& edge : edges) edge_attributes[edge.label];
    std::ranges::stable_sort(edges, {}, get_arrow_key);
    for (auto edge = edges.begin(); edge != edges.end() && edge->target < drawn_count;) {
      const auto end = std::ranges::upper_bound(edge, edges.end(), get_arrow_key(*edge), {}, get_arrow_key);
      const auto count = static_cast<std::size_t>(end - edge);
      const std::size_t shown_count = options.max_states == UINT64_MAX ? count : std::min(count, max_label_lines);
      text.print(FMT_COMPILE("  s{} -> s{} [label=\""), state, edge->target);
      for (const Edge& parallel_edge : std::span(edge, shown_count))
        text.print(FMT_COMPILE(" {}\\l"), labels[parallel_edge.label]);
      text.print(FMT_COMPILE("{}{}];\n"),
                 shown_count < count ? fmt::format(" and {} more\\l", count - shown_count) : "",
                 edge_attributes[edge->label]);
      edge = end;
    }
  }
  text.print(FMT_COMPILE("{}"), palette.format_legend());
}

}  // namespace

void write_dot(const Graph& graph, const DotOptions& options, std::ostream& out) {
  TextStream text(out);
  const auto drawn_count =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(options.max_states, graph.get_state_count()));
  text.print(FMT_COMPILE("digraph cordon {{\n  graph [label=\"{}\", labelloc=t, fontname=Helvetica, rankdir={}{}];\n"),
             format_caption(graph, options, drawn_count), options.is_horizontal ? "LR" : "TB",
             graph.first_edge[drawn_count] > fast_layout_edge_threshold ? ", nslimit=1, nslimit1=1, mclimit=0.2" : "");
  text.print(
      FMT_COMPILE("  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11];\n"
                  "  edge [fontname=Helvetica, fontsize=10, color=\"#555555\"];\n"));
  for (const StateId state : graph.initial_states) {
    if (state < drawn_count)
      text.print(FMT_COMPILE("  start{0} [shape=point, width=0.15, fillcolor=black];\n  start{0} -> s{0};\n"), state);
  }
  write_states(graph, drawn_count, text);
  write_edges(graph, options, drawn_count, text);
  text.print(FMT_COMPILE("}}\n"));
  text.flush();
}

void require_graphviz() {
  if (find_program("dot")) return;
  throw Error("pictures need Graphviz, and its program 'dot' is not on the PATH",
              "install it (apt install graphviz), or write a .dot or .json file");
}

void write_picture(const Graph& graph, const DotOptions& options, const std::string& format, std::ostream& out) {
  std::ostringstream dot;
  write_dot(graph, options, dot);
  const ProcessResult result = run_program(find_program("dot").value_or("dot"), {"-T" + format}, dot.str());
  if (result.exit_status != 0 || result.output.empty()) {
    throw Error("Graphviz could not draw the graph: " + escape_unprintable(truncate_text(result.error_output, 500)),
                "draw fewer states with --set PictureBound=30, or write a .dot file");
  }
  out << result.output;
}

}  // namespace cordon::formats

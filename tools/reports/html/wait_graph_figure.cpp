// Draws a deadlock's wait-for graph (Finding::waits_for), with the ranks on a circle and an arrow from each rank to
// every rank that it waits for.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <cmath>
#include <numbers>

#include "reports/html/figures.h"

namespace strictmpi::reports {
namespace {

// With more ranks, there is no room to name each one's call.
constexpr std::size_t kMostNamedRanks = 12;

std::string function_of(int rank, const Finding& finding) {
  for (const SourceLocation& location : finding.locations) {
    if (location.ranks.contains(rank)) return location.function();
  }
  return "";
}

void add_loop(Element figure, Point at, double radius) {
  figure.add("path", "arrow").set("d", absl::StrFormat("M%.1f,%.1f a12,12 0 1 1 0,16", at.x + radius - 2, at.y - 8));
}

}  // namespace

void add_wait_graph(Element parent, const Finding& finding) {
  const std::map<int, RankSet>& edges = finding.waits_for;
  if (edges.empty()) return;
  const auto count = static_cast<double>(edges.size());
  const bool names_calls = edges.size() <= kMostNamedRanks;
  const double node_radius = names_calls ? 17 : 9;
  const double radius = edges.size() == 1 ? 0 : std::max(75.0, count * (names_calls ? 17 : 5));
  const Point size{2 * radius + 150, (edges.size() > 2 ? 2 * radius : 0) + 100};

  std::map<int, Point> places;
  for (const auto& [rank, awaited] : edges) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(places.size()) / count;
    places[rank] = {size.x / 2 - radius * std::cos(angle), size.y / 2 - radius * std::sin(angle)};
  }

  const bool is_whole = std::ssize(edges) >= finding.ranks.size();
  const std::string caption =
      is_whole ? "Who waits for whom" : absl::StrCat("Who waits for whom: ", edges.size(), " of the ranks");
  const Element figure = add_figure(parent, caption, size).set("class", "wait-graph");
  for (const auto& [rank, awaited] : edges) {
    for (const int other : awaited.list()) {
      if (other == rank) add_loop(figure, places[rank], node_radius);
      if (other != rank && places.contains(other))
        add_arrow(figure, places[rank], places[other], node_radius + 1, "arrow");
    }
  }
  for (const auto& [rank, at] : places) {
    const Element node = figure.add("g", edges.at(rank).empty() ? "node done" : "node");
    node.add("title").text(absl::StrCat("rank ", rank, ": ", function_of(rank, finding)));
    node.add("circle").set("cx", std::lround(at.x)).set("cy", std::lround(at.y)).set("r", std::lround(node_radius));
    add_label(node, at, absl::StrCat(rank), names_calls ? "" : "tiny");
    const double side = at.y < size.y / 2 - 1 ? -1 : 1;
    if (names_calls) add_label(node, {at.x, at.y + side * (node_radius + 13)}, function_of(rank, finding), "minor");
  }
}

}  // namespace strictmpi::reports

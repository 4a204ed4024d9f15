// The inline SVG figures of the HTML report, and the drawing functions that they share.
#pragma once

#include "reports/finding.h"
#include "reports/html/element.h"

namespace strictmpi::reports {

struct Point {
  double x;
  double y;
};

// Defines the arrowhead that all figures of the page use.
void add_figure_definitions(Element body);
Element add_figure(Element parent, const std::string& caption, Point size);
// The arrow stops short of both ends by `margin`.
void add_arrow(Element figure, Point from, Point to, double margin, const char* classes);
Element add_label(Element figure, Point middle, const std::string& text, const char* classes = "");

// These figures add nothing if the finding has no orders, no wait-for graph, or no history.
void add_orders(Element parent, const Finding& finding);
void add_wait_graph(Element parent, const Finding& finding);
void add_timeline(Element parent, const Finding& finding);

}  // namespace strictmpi::reports

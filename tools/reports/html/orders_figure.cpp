// Draws the calls that decide a finding in two columns: what each did in the failing run, and in a passing one.

#include <absl/strings/str_cat.h>

#include <filesystem>

#include "reports/html/figures.h"

namespace strictmpi::reports {
namespace {

constexpr long kOrderWidth = 340;
constexpr long kOrderGap = 24;
constexpr long kOrderHeading = 28;
constexpr long kChoiceHeight = 46;
constexpr long kChoicePitch = 68;

std::string call_and_place(const SourceLocation& location) {
  const SourceFrame* frame = calling_frame(location);
  std::string text = absl::StrCat(location.ranks.text(), ": ", location.function());
  if (frame != nullptr && frame->line != 0)
    absl::StrAppend(&text, " at ", std::filesystem::path(frame->file).filename().string(), ":", frame->line);
  return text;
}

void add_order(Element figure, long left, const std::string& kind, std::span<const SourceLocation> calls,
               const std::vector<std::string>& outcomes) {
  const auto middle = static_cast<double>(left) + kOrderWidth / 2.0;
  add_label(figure, {middle, kOrderHeading / 2.0}, kind + " run", "lane-name");
  for (long index = 0; index < std::ssize(calls); ++index) {
    const long top = kOrderHeading + index * kChoicePitch;
    const auto y = static_cast<double>(top);
    const Element box = figure.add("g", "event " + kind);
    box.add("rect")
        .set("x", left + 1)
        .set("y", top)
        .set("width", kOrderWidth - 2)
        .set("height", kChoiceHeight)
        .set("rx", 4);
    add_label(box, {middle, y + 14}, call_and_place(calls[index]), "minor");
    add_label(box, {middle, y + 32}, outcomes[index]);
    if (index > 0) add_arrow(figure, {middle, y - (kChoicePitch - kChoiceHeight)}, {middle, y}, 2, "arrow");
  }
}

}  // namespace

void add_orders(Element parent, const Finding& finding) {
  if (!finding.orders || finding.orders->failing.empty()) return;
  const std::span calls = std::span(finding.locations).last(finding.orders->failing.size());
  const Point size{2 * kOrderWidth + kOrderGap, static_cast<double>(kOrderHeading + std::ssize(calls) * kChoicePitch)};
  const Element figure = add_figure(parent, "The choices that decide it", size);
  add_order(figure, 0, "failing", calls, finding.orders->failing);
  add_order(figure, kOrderWidth + kOrderGap, "passing", calls, finding.orders->passing);
}

}  // namespace strictmpi::reports

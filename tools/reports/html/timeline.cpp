// Draws a finding's history as a sequence diagram: a lane for each rank, a box for each of its last MPI calls, and an
// arrow for each message.

#include <absl/strings/str_cat.h>

#include <cmath>

#include "reports/html/figures.h"
#include "reports/paths.h"

namespace strictmpi::reports {
namespace {

constexpr double kLaneWidth = 230;
constexpr double kBoxWidth = 160;
constexpr double kRowHeight = 40;
constexpr double kBoxHeight = 32;
constexpr double kHeaderHeight = 30;
constexpr std::size_t kLongestLabel = 25;

struct Event {
  const SourceLocation* call;
  int lane;
  int row;

  int rank() const { return call->ranks.lowest(); }
  Point middle() const { return {(lane + 0.5) * kLaneWidth, kHeaderHeight + (row + 0.5) * kRowHeight}; }
};

// Identifies a message by its sender, its receiver and its number.
using MessageKey = std::tuple<int, int, std::uint32_t>;

// The calls that sent and received a message. An end that is not among the events is null.
struct Message {
  Event* sent = nullptr;
  Event* received = nullptr;
};

// Each lane's events are together, the earliest first.
std::vector<Event> events_of(const Finding& finding) {
  std::map<int, std::vector<const SourceLocation*>> by_rank;
  for (auto call = finding.history.rbegin(); call != finding.history.rend(); ++call)
    by_rank[call->ranks.lowest()].push_back(&*call);
  std::vector<Event> events;
  for (int lane = 0; const auto& [rank, calls] : by_rank) {
    for (int row = 0; const SourceLocation* call : calls) events.push_back({call, lane, row++});
    ++lane;
  }
  return events;
}

std::map<MessageKey, Message> messages_of(std::vector<Event>& events) {
  std::map<MessageKey, Message> messages;
  for (Event& event : events) {
    for (const auto [peer, number, is_sent] : event.call->messages) {
      if (is_sent) messages[{event.rank(), peer, number}].sent = &event;
      if (!is_sent) messages[{peer, event.rank(), number}].received = &event;
    }
  }
  return messages;
}

// The calls have no timestamps, so they are moved down until no message runs upwards. Returns whether any call moved.
bool move_below_senders(std::vector<Event>& events, const std::map<MessageKey, Message>& messages, bool moves_senders) {
  bool has_moved = false;
  auto move_down = [&](Event& event, int row) {
    has_moved |= event.row < row;
    event.row = std::max(event.row, row);
  };
  for (const auto& [key, message] : messages) {
    if (message.sent == nullptr || message.received == nullptr) continue;
    const bool also_sends = std::ranges::any_of(message.received->call->messages, &MessageEnd::is_sent);
    if (moves_senders || !also_sends) move_down(*message.received, message.sent->row);
  }
  for (std::size_t index = 1; index < events.size(); ++index) {
    if (events[index].lane == events[index - 1].lane) move_down(events[index], events[index - 1].row + 1);
  }
  return has_moved;
}

// A call that both sends and receives can span several calls of another rank. Then no consistent order exists, so a
// second attempt does not move such calls for their messages.
void order_by_messages(std::vector<Event>& events, const std::map<MessageKey, Message>& messages) {
  constexpr int kMostPasses = 64;
  const std::vector<Event> unordered = events;
  for (const bool moves_senders : {true, false}) {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      if (!move_below_senders(events, messages, moves_senders)) return;
    }
    std::ranges::copy(unordered, events.begin());
  }
}

std::string shortened(const std::string& text) {
  return text.size() <= kLongestLabel ? text : "..." + text.substr(text.size() - kLongestLabel + 3);
}

void add_box(Element figure, const Event& event) {
  const Point at = event.middle();
  const Element box = figure.add("g", "event");
  box.add("rect")
      .set("x", std::lround(at.x - kBoxWidth / 2))
      .set("y", std::lround(at.y - kBoxHeight / 2))
      .set("width", std::lround(kBoxWidth))
      .set("height", std::lround(kBoxHeight))
      .set("rx", 4);
  add_label(box, {at.x, at.y - 7}, shortened(event.call->call));
  if (event.call->stack.empty()) return;
  const SourceFrame& frame = event.call->stack.front();
  const std::filesystem::path file = frame.line != 0 ? frame.file : frame.module;
  add_label(box, {at.x, at.y + 8}, shortened(place_of(frame, file.parent_path())), "minor");
  box.add("title").text(frame.source.empty() ? frame.function : frame.source);
}

void add_message(Element figure, const MessageKey& key, const Message& message) {
  const auto [sender, receiver, number] = key;
  const double toward = sender < receiver ? 1 : -1;
  auto edge_of = [](const Event& event, double side) {
    return Point{event.middle().x + side * kBoxWidth / 2, event.middle().y};
  };
  if (message.sent != nullptr && message.received != nullptr && sender != receiver) {
    return add_arrow(figure, edge_of(*message.sent, toward), edge_of(*message.received, -toward), 1, "arrow message");
  }
  if (message.sent == nullptr) return;
  const Point from = edge_of(*message.sent, toward);
  add_arrow(figure, from, {from.x + toward * 30, from.y}, 1, "arrow stub");
  add_label(figure, {from.x + toward * 18, from.y + 12}, absl::StrCat("to ", receiver), "minor");
}

}  // namespace

void add_timeline(Element parent, const Finding& finding) {
  std::vector<Event> events = events_of(finding);
  if (events.empty()) return;
  const std::map<MessageKey, Message> messages = messages_of(events);
  order_by_messages(events, messages);

  const int rows = std::ranges::max(events, {}, &Event::row).row + 1;
  const Point size{(events.back().lane + 1) * kLaneWidth, kHeaderHeight + rows * kRowHeight + 8};
  const Element figure =
      add_figure(parent, "The last MPI calls, from the top. A dashed message was not received in one of them", size)
          .set("class", "timeline");
  for (int lane = 0; const Event& event : events) {
    if (event.lane < lane) continue;
    ++lane;
    add_label(figure, {event.middle().x, kHeaderHeight / 3}, event.call->ranks.text(), "lane-name");
    figure.add("path", "lane").set("d", absl::StrCat("M", event.middle().x, ",", kHeaderHeight - 6, " V", size.y));
  }
  for (const Event& event : events) add_box(figure, event);
  for (const auto& [key, message] : messages) add_message(figure, key, message);
}

}  // namespace strictmpi::reports

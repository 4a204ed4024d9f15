// Turns wait states into the locations that a deadlock or hang report prints (step 5 in hang_detector.h). Ranks that
// wait in the same call at the same place share one location, whose notes say what each waits for and name any near
// miss (near_miss.h). Related calls follow, such as the one that started an awaited request or took a lock.
#pragma once

#include <functional>

#include "monitor/hangs/wait_graph.h"
#include "monitor/symbolizer.h"

namespace strictmpi::monitor {

// A summary uses the symbolizer, and so is built on the background thread.
class WaitSummary {
 public:
  // Returns the ranks to name for a wait-for edge of `rank`. An edge with no such ranks is not mentioned.
  using Awaited = std::function<RankSet(int rank, const protocol::WaitForEdge& wait_edge)>;

  WaitSummary(const WaitStates& wait_states, Symbolizer& symbolizer)
      : wait_states_(wait_states), symbolizer_(symbolizer) {}

  void add_waits(int rank, const Awaited& awaited);
  void add(const Location& location);
  // Adds a location that is shown after those of add() and add_waits().
  void add_related(const Location& location);

  std::vector<SourceLocation> locations() const;

 private:
  // What some ranks at a place wait for.
  struct Note {
    std::string text;
    RankSet ranks;
    bool has_near_miss;
  };

  struct Place {
    SourceLocation location;
    bool is_related;
    std::vector<Note> notes = {};
  };

  // Returns the index in `places_` of the location's place, which is added if it is new.
  std::size_t place_of(const Location& location, bool is_related);
  void add_edge(std::size_t place, int rank, const protocol::WaitForEdge& wait_edge, const RankSet& awaited);
  bool repeats_a_wait(const Place& related) const;
  static SourceLocation with_notes(Place place);

  const WaitStates& wait_states_;
  Symbolizer& symbolizer_;
  std::vector<Place> places_;
  std::map<std::string, std::size_t> index_by_key_;
};

}  // namespace strictmpi::monitor

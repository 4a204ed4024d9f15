#include "runtime/ordering/strand.h"

#include <array>

#include "runtime/base/immortal.h"
#include "runtime/job/job.h"

namespace strictmpi {
namespace {

// Strands take turns in them. Two that share a lane only seem more ordered than they are.
constexpr int kLanesApart = 15;

struct Lanes : MadeAtLoad {
  std::array<Count, kLanesApart + 1> ticks{};
  int strands_made = 0;
  // What the root has done and learnt itself. Any other strand may have heard of that in ways that are not seen.
  VectorClock of_root;
  Ref<Strand> root = make_ref<Strand>();
};

}  // namespace

void Strand::add(const auto& news) {
  known_.add(news);
  (this == &root() ? immortal<Lanes>().of_root : root().known_).add(news);
}

[[gnu::noinline]] Strand& Strand::root() {
  return *immortal<Lanes>().root;
}

Ref<Strand> Strand::after(const VectorClock& past) {
  int& made = immortal<Lanes>().strands_made;
  made = made % kLanesApart + 1;
  auto strand = make_ref<Strand>();
  strand->lane_ = made;
  strand->known_ = past;
  return strand;
}

const VectorClock& Strand::known() {
  if (this != &root()) known_.add(is_blind ? root().known_ : immortal<Lanes>().of_root);
  return known_;
}

Moment Strand::now() {
  // Its next tick may never come, and the root has to know of everything.
  if (this != &root()) return tick();
  has_acted_ = true;
  return {actor_of(job().self, lane_), immortal<Lanes>().ticks[lane_] + 1};
}

Moment Strand::tick() {
  const Moment moment{actor_of(job().self, lane_), ++immortal<Lanes>().ticks[lane_]};
  has_acted_ = false;
  add(moment);
  return moment;
}

[[gnu::noinline]] VectorClock Strand::share() {
  if (settle != nullptr) settle();
  if (root().has_acted_) root().tick();
  return known();
}

[[gnu::noinline]] void Strand::learn(const VectorClock& news) {
  is_in_use = true;
  if (settle != nullptr) settle();
  add(news);
}

}  // namespace strictmpi

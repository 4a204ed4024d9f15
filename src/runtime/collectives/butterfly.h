// The pattern of recursive doubling. If the size is no power of two, the first ranks pair up beforehand: the even rank
// of a pair hands its part to the odd one, sits out the rounds and gets the result back. Every exchange joins two
// adjacent ranges of ranks, so a reduction keeps rank order.
#pragma once

#include <bit>

#include "runtime/base/types.h"

namespace strictmpi {

class Butterfly {
 public:
  Butterfly(int rank, int size)
      : rank_(rank), rounds_(std::countr_zero(std::bit_floor<unsigned>(size))), pairs_(size - (1 << rounds_)) {}

  // Returns the other rank of this rank's pair, or kProcNull if it is in no pair.
  int companion() const { return rank_ < 2 * pairs_ ? rank_ ^ 1 : kProcNull; }
  bool sits_out() const { return rank_ < 2 * pairs_ && rank_ % 2 == 0; }
  int rounds() const { return rounds_; }
  int pairs() const { return pairs_; }

  // Places number the participants in the rounds. A pair has one place, and so does each unpaired rank.
  int places() const { return 1 << rounds_; }
  int place() const { return rank_ < 2 * pairs_ ? rank_ / 2 : rank_ - pairs_; }
  int first_rank_at(int place) const { return place < pairs_ ? 2 * place : place + pairs_; }

  int partner(int round) const {
    const int other = place() ^ (1 << round);
    return other < pairs_ ? 2 * other + 1 : other + pairs_;
  }

 private:
  int rank_;
  int rounds_;
  int pairs_;
};

}  // namespace strictmpi

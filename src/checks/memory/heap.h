#pragma once

#include "checks/memory/heap_tracker.h"
#include "runtime/errors/problem.h"

// The library's side of heap tracking. Where the tracker has stepped aside, no block is known.
namespace strictmpi::checks {

void start_tracking_heap();
void track_allocation(Address start, Count bytes);

// It may also end at the address. From then on, it is heard of when it is freed.
std::optional<heap::Block> watch_heap_block(Address address);
void keep_heap_block(const heap::Block& block);
Witness allocation_of(const heap::Block& block);
Witness release_of(const heap::Block& block);

// As in heap::Tracker.
std::uint64_t mapping_changes();
std::uint64_t memory_changes();

}  // namespace strictmpi::checks

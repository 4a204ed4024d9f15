#include "checks/memory/shadow.h"

#include "checks/common/page_filter.h"
#include "checks/intervals/footprint.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {

ShadowMark::ShadowMark(const Buffer& buffer, Mark mark) : buffer_(is_instrumented ? buffer : Buffer()), mark_(mark) {
  if (buffer_.count == 0) return;
  add_to_lines(static_cast<std::uint32_t>(mark_));
  add_to_pages(1);
  ++*live_mark_count;
  marks_made.store(marks_made.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

ShadowMark::~ShadowMark() {
  if (buffer_.count == 0) return;
  add_to_lines(-static_cast<std::uint32_t>(mark_));
  add_to_pages(-1U);
  --*live_mark_count;
}

[[gnu::noinline]] void ShadowMark::add_to_pages(std::uint32_t amount) const {
  const Interval hull = hull_of(buffer_);
  const Address first = (hull.begin - Count{hooks::kFilterReach}) >> hooks::kFilterPageBits;
  const Count pages = std::min<Count>(((hull.end - 1) >> hooks::kFilterPageBits) - first + 1, hooks::kFilterPages);
  for (Count page = 0; page < pages; ++page)
    marks_by_page[static_cast<std::size_t>(first + page) % hooks::kFilterPages] += amount;
}

[[gnu::noinline]] void ShadowMark::add_to_lines(std::uint32_t amount) const {
  for_each_run(*buffer_.layout, buffer_.address, 0, buffer_.bytes(), [amount](Address start, Count bytes) {
    for (Address line = start >> kLineBits; line <= (start + bytes - 1) >> kLineBits; ++line) {
      auto* word = lines.make(line);
      if (word != nullptr) word->store(word->load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    }
  });
}

}  // namespace strictmpi::checks

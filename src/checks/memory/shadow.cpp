#include "checks/memory/shadow.h"

#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {

ShadowMark::ShadowMark(const Buffer& buffer, Mark mark) : buffer_(is_instrumented ? buffer : Buffer()), mark_(mark) {
  if (buffer_.count == 0) return;
  add_to_lines(static_cast<std::uint32_t>(mark_));
  ++*live_mark_count;
}

ShadowMark::~ShadowMark() {
  if (buffer_.count == 0) return;
  add_to_lines(-static_cast<std::uint32_t>(mark_));
  --*live_mark_count;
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

#include "checks/pending/unset_data.h"

#include <fcntl.h>
#include <unistd.h>

#include "checks/intervals/footprint.h"
#include "checks/placement/containing_object.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/descriptor.h"
#include "runtime/base/valgrind.h"

namespace strictmpi::checks {
namespace {

// Four bytes of real data match the pattern by chance once in 2^32. So in a buffer that is larger than this, a narrow
// element is unset only if its neighbours in the word are too.
constexpr Count kLargestSmallBuffer = 4096;

// The pages of a heap block that have never been read or written.
class UntouchedPages {
 public:
  explicit UntouchedPages(Interval memory) : first_page_(memory.begin / page_bytes_) {
    const std::optional<heap::Block> block = watch_heap_block(memory.begin);
    if (!block || !block->has_untouched_pages || memory.end > block->start + block->bytes) return;
    entries_.resize((memory.end - 1) / page_bytes_ - first_page_ + 1);
    const Descriptor map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
    const auto bytes = static_cast<ssize_t>(std::span(entries_).size_bytes());
    if (pread(map.get(), entries_.data(), bytes, first_page_ * Count{sizeof(entries_[0])}) != bytes) entries_.clear();
  }

  bool contain(Address address) const {
    constexpr std::uint64_t kIsPresentOrSwapped = std::uint64_t{3} << 62;
    return !entries_.empty() && (entries_[address / page_bytes_ - first_page_] & kIsPresentOrSwapped) == 0;
  }

 private:
  const Count page_bytes_ = getpagesize();
  const Count first_page_;
  std::vector<std::uint64_t> entries_;
};

bool holds_pattern(Address start, Count bytes) {
  for (Address address = start; address < start + bytes; ++address) {
    if (*pointer_to<const std::uint8_t>(address) != heap::unset_byte_at(address)) return false;
  }
  return true;
}

class UnsetSearch {
 public:
  explicit UnsetSearch(const Buffer& buffer)
      : untouched_(hull_of(buffer)), is_small_(buffer.bytes() <= kLargestSmallBuffer) {
    search(*buffer.layout, buffer.address, buffer.count);
  }

  // The first unset element, and the number of basic elements before it.
  const Basic* found = nullptr;
  Address address = 0;
  Count index = 0;

 private:
  void search(const Layout& layout, Address base, Count count) {
    if (const Basic* basic = layout.as_basic()) return search_run(*basic, base, count);
    for (Count element = 0; element < count * layout.repeats() && found == nullptr; ++element) {
      const Address start =
          base + element / layout.repeats() * layout.extent() + element % layout.repeats() * layout.stride();
      for (const Layout::Block& block : layout.block_list())
        search(*block.element, start + block.displacement, block.length);
    }
  }

  void search_run(const Basic& basic, Address start, Count count) {
    if (found != nullptr) return;
    const Count bytes = size_of(basic.number);
    for (Count part = 0; bytes > 1 && basic.category != Category::kCharacter && part < count * basic.parts(); ++part) {
      // A long double has padding after its first ten bytes.
      if (!is_unset(start + part * bytes, std::min(bytes, Count{sizeof(Word)}))) continue;
      found = &basic;
      address = start + part * bytes;
      index += part / basic.parts();
      return;
    }
    index += count;
  }

  bool is_unset(Address start, Count bytes) const {
    if (is_under_valgrind()) return is_undefined_for_valgrind(start, bytes);
    if (untouched_.contain(start)) return true;
    const Count telling = is_small_ ? sizeof(std::uint32_t) : sizeof(Word);
    return holds_pattern(start, bytes) && (bytes >= telling || holds_pattern(start - start % telling, telling));
  }

  const UntouchedPages untouched_;
  const bool is_small_;
};

}  // namespace

STRICTMPI_RARE void report_if_unset(const Buffer& buffer, Name name, const Call& call) {
  const BufferAccessScope reading(call);
  const UnsetSearch search(buffer);
  if (search.found == nullptr) return;
  Problem problem = problem::BufferUninitialized{search.index, name.text(), search.found->name};
  problem.blame(call);
  const std::optional<ContainingObject> container = object_containing(search.address, name);
  report(container ? container->shown_in(std::move(problem)) : std::move(problem));
}

}  // namespace strictmpi::checks

#include "runtime/datatypes/section.h"

namespace strictmpi {
namespace {

// Translates elements at offsets in the gathered section into blocks of real memory.
class Scatterer {
 public:
  Scatterer(Count run_bytes, std::span<const Section::Dimension> dimensions)
      : run_bytes_(run_bytes), dimensions_(dimensions) {}

  void add(const LayoutRef& layout, Count offset, Count count) {
    if (count == 0 || layout->size() == 0) return;
    if (tiles_runs(*layout, offset)) return add_tiles(layout, dimensions_.size(), 0, offset / layout->extent(), count);
    const Layout* unit = layout->unit();
    if (unit != nullptr && unit != layout.get() && unit->is_contiguous(2) && layout->is_contiguous(count))
      return add(unit, offset + layout->data().begin, count * layout->size() / unit->size());
    for (Count index = 0; index < count; ++index) add_element(layout, offset + index * layout->extent());
  }

  std::vector<Layout::Block> blocks;
  // A basic value straddles two runs.
  bool is_torn = false;

 private:
  bool tiles_runs(const Layout& layout, Count offset) const {
    const Count extent = layout.extent();
    return layout.data().begin >= 0 && layout.data().end <= extent && run_bytes_ % extent == 0 && offset >= 0 &&
           offset % extent == 0;
  }

  void add_element(const LayoutRef& layout, Count offset) {
    if (layout->as_basic() != nullptr) {
      is_torn |= offset % run_bytes_ + layout->size() > run_bytes_;
      blocks.push_back({displacement_of(offset), 1, layout});
    }
    for (Count repeat = 0; repeat < layout->repeats(); ++repeat) {
      for (const Layout::Block& block : layout->block_list())
        add(block.element, offset + repeat * layout->stride() + block.displacement, block.length);
    }
  }

  Count displacement_of(Count offset) const {
    Count displacement = offset % run_bytes_;
    Count run = offset / run_bytes_;
    for (const auto [length, stride] : dimensions_) {
      displacement += run % length * stride;
      run /= length;
    }
    return displacement;
  }

  // Adds `count` of the tiles that fill the first `rank` dimensions, from `first` on: a partial row at each end, and
  // whole rows in between.
  void add_tiles(const LayoutRef& tile, std::size_t rank, Count displacement, Count first, Count count) {
    if (rank == 0) return blocks.push_back({displacement + first * tile->extent(), count, tile});
    Count per_row = run_bytes_ / tile->extent();
    for (const Section::Dimension& inner : dimensions_.first(rank - 1)) per_row *= inner.length;
    const Count stride = dimensions_[rank - 1].stride;
    while (count > 0) {
      const Count rows = first % per_row == 0 ? count / per_row : 0;
      const Count taken = std::min(count, per_row - first % per_row);
      add_tiles(tile, rank - 1, displacement + first / per_row * stride, first % per_row, taken);
      if (rows > 1) blocks.back() = {0, 1, Layout::strided(rows, stride, blocks.back())};
      first += taken * std::max<Count>(rows, 1);
      count -= taken * std::max<Count>(rows, 1);
    }
  }

  const Count run_bytes_;
  const std::span<const Section::Dimension> dimensions_;
};

}  // namespace

Section::Section(const ArrayDescriptor& descriptor)
    : base_(address_of(descriptor.first_element)),
      bytes_(descriptor.element_bytes),
      has_known_end_(descriptor.rank > 0),
      run_bytes_(descriptor.element_bytes) {
  for (const ArrayDescriptor::Dimension& dimension : descriptor.used_dimensions()) {
    const Count length = dimension.length();
    const Count stride = descriptor.stride_of(dimension);
    has_known_end_ &= length != -1;
    bytes_ *= std::max<Count>(length, 0);
    if (length <= 1) continue;
    if (dimensions_.empty() && stride == run_bytes_) {
      run_bytes_ *= length;
    } else {
      dimensions_.push_back({length, stride});
    }
  }
  // Old code declares a dummy argument x(1) to mean x(*).
  has_known_end_ &= descriptor.rank == 0 || descriptor.used_dimensions().back().length() != 1;
  if (bytes_ == 0) dimensions_.clear();
}

std::optional<Buffer> Section::scattered(const Buffer& buffer) const {
  if (is_contiguous() || buffer.bytes() == 0) return buffer;
  Scatterer scatterer(run_bytes_, dimensions_);
  scatterer.add(buffer.layout, buffer.address - base_, buffer.count);
  if (scatterer.is_torn) return std::nullopt;
  auto slicer = [section = *this, buffer](Count first, Count length) {
    return section.scattered(buffer.slice(first, length)).value().layout;
  };
  return Buffer{base_, 1, Layout::scattered(std::move(scatterer.blocks), *buffer.layout, buffer.count, slicer)};
}

}  // namespace strictmpi

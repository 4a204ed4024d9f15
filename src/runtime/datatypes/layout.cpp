#include "runtime/datatypes/layout.h"

#include <algorithm>

#include "generated/catalogue.h"

namespace strictmpi {
namespace {

Interval hull(Interval first, Interval second) {
  return {std::min(first.begin, second.begin), std::max(first.end, second.end)};
}

bool copies_are_apart(Interval data, Count copies, Count stride) {
  return copies <= 1 || stride >= data.length() || stride <= -data.length();
}

// Packed data can be measured in bytes or in basic elements.
using Measure = Count (Layout::*)() const;

// Converts the length of a prefix of `layout`'s packed data from one measure to the other. Returns nullopt if the
// prefix ends inside a basic element.
std::optional<Count> convert(const Layout& layout, Count amount, Measure from, Measure to) {
  if (amount == 0) return 0;
  if (layout.size() == 0) return std::nullopt;

  const Count from_per_repeat = (layout.*from)() / layout.repeats();
  const Count to_per_repeat = (layout.*to)() / layout.repeats();
  Count converted = checked_multiply(amount / from_per_repeat, to_per_repeat);
  amount %= from_per_repeat;
  if (amount == 0) return converted;

  for (const Layout::Block& block : layout.block_list()) {
    const Layout& element = *block.element;
    const Count in_block = block.length * (element.*from)();
    if (amount < in_block) {
      const std::optional<Count> rest = convert(element, amount, from, to);
      if (!rest) return std::nullopt;
      return checked_add(converted, *rest);
    }
    amount -= in_block;
    converted = checked_add(converted, block.length * (element.*to)());
  }
  return std::nullopt;
}

}  // namespace

LayoutRef Layout::basic(const Basic& type, const char* f90_name) {
  const Ref<Layout> layout(new Layout);
  layout->f90_name_ = f90_name;
  layout->basic_ = &type;
  layout->unit_ = layout.get();
  layout->size_ = layout->bytes_per_repeat_ = layout->extent_ = type.size();
  layout->elements_ = 1;
  layout->alignment_ = type.alignment();
  layout->data_ = {0, type.size()};
  return layout;
}

LayoutRef Layout::pair(const LayoutRef& value, const LayoutRef& index) {
  const Ref<Layout> layout = compose(1, 0, {{0, 1, value}, {round_up(value->size(), index->alignment()), 1, index}});
  layout->unit_ = layout.get();
  return layout;
}

LayoutRef Layout::blocks(std::vector<Block> blocks) {
  return compose(1, 0, std::move(blocks));
}

LayoutRef Layout::strided(Count repeats, Count stride, Block block) {
  if (repeats == 0) return blocks({});
  return compose(repeats, stride, {std::move(block)});
}

LayoutRef Layout::resized(const LayoutRef& element, Count lower_bound, Count extent) {
  const Ref<Layout> layout = compose(1, 0, {{0, 1, element}});
  layout->markers_ = Interval{lower_bound, checked_add(lower_bound, extent)};
  layout->set_bounds();
  return layout;
}

LayoutRef Layout::scattered(std::vector<Block> blocks, const Layout& element, Count length, Slicer slicer) {
  const Ref<Layout> layout = compose(1, 0, std::move(blocks));
  // The blocks can have separated the two halves of a pair type, so the unit cannot be derived from them.
  layout->unit_ = element.unit_;
  layout->scattered_length_ = length;
  layout->slicer_ = std::move(slicer);
  return layout;
}

Ref<Layout> Layout::compose(Count repeats, Count stride, std::vector<Block> blocks) {
  Ref<Layout> layout(new Layout);
  for (Block& block : blocks) {
    if (block.length > 0) layout->add_block(block);
  }
  std::erase_if(blocks, [](const Block& block) { return block.length <= 0 || block.element->size_ == 0; });
  layout->blocks_ = std::move(blocks);
  layout->repeat(repeats, stride);
  layout->set_bounds();
  return layout;
}

void Layout::add_block(Block& block) {
  const Layout& element = *block.element;
  if (element.markers_) {
    const Interval markers = element.markers_->repeated(block.length, element.extent_).shifted(block.displacement);
    markers_ = markers_ ? hull(*markers_, markers) : markers;
  }
  if (element.size_ == 0) return;

  const Interval data = element.data(block.length).shifted(block.displacement);
  const bool is_first = size_ == 0;
  is_dense_ &= block.is_contiguous() && (is_first || data.begin == data_.end);
  is_plainly_disjoint_ &= element.is_plainly_disjoint_ &&
                          copies_are_apart(element.data_, block.length, element.extent_) &&
                          (is_first || data.begin >= data_.end || data.end <= data_.begin);
  if (is_first) first_offset_ = block.displacement + element.first_offset_;
  data_ = is_first ? data : hull(data_, data);
  unit_ = is_first || unit_ == element.unit_ ? element.unit_ : nullptr;
  alignment_ = std::max(alignment_, element.alignment_);

  block.bytes_before = size_;
  size_ = checked_add(size_, checked_multiply(block.length, element.size_));
  elements_ += block.length * element.elements_;
}

void Layout::repeat(Count repeats, Count stride) {
  repeats_ = repeats;
  stride_ = stride;
  bytes_per_repeat_ = size_;
  if (markers_) markers_ = markers_->repeated(repeats, stride);
  if (size_ == 0) return;

  is_dense_ &= repeats == 1 || stride == size_;
  is_plainly_disjoint_ &= copies_are_apart(data_, repeats, stride);
  data_ = data_.repeated(repeats, stride);
  size_ = checked_multiply(size_, repeats);
  elements_ *= repeats;
}

void Layout::set_bounds() {
  const Count data_length = data_.length();
  const Count padding = (alignment_ - data_length % alignment_) % alignment_;
  const Interval bounds = markers_.value_or(Interval{data_.begin, checked_add(data_.end, padding)});
  lower_bound_ = bounds.begin;
  extent_ = bounds.length();
}

std::optional<Count> Layout::elements_in(Count bytes) const {
  return convert(*this, bytes, &Layout::size, &Layout::elements);
}

Count Layout::bytes_in(Count elements) const {
  return convert(*this, elements, &Layout::elements, &Layout::size).value_or(0);
}

}  // namespace strictmpi

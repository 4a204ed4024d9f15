// Tests that a buffer in a random Fortran array section packs the same data as a contiguous copy of the section.

#include "runtime/datatypes/section.h"

#include <numeric>

#include "property.h"
#include "runtime/datatypes/constructors.h"

namespace strictmpi {
namespace {

// A section of an array whose integers are their own indices.
struct SectionModel {
  static constexpr Count kSide = 6;

  SectionModel() : array(kSide * kSide * kSide) {
    std::iota(array.begin(), array.end(), 0);
    descriptor.element_bytes = descriptor.span = sizeof(int);
    descriptor.rank = static_cast<std::int8_t>(pick(1, 3));
    Count unit = 1;
    for (ArrayDescriptor::Dimension& dimension : std::span(descriptor.dimensions, descriptor.rank)) {
      const Count step = *rc::gen::element<Count>(1, 1, 2, -1, -3);
      const Count length = pick(1, static_cast<int>(kSide / std::abs(step)));
      dimension = {step * unit, 1, length};
      repeat(length, step < 0 ? (kSide - 1) * unit : 0, dimension.stride);
      unit *= kSide;
    }
    descriptor.first_element = &array[elements.front()];
  }

  void repeat(Count length, Count first, Count stride) {
    const std::vector<int> inner = std::exchange(elements, {});
    for (Count index = 0; index < length; ++index) {
      for (const int each : inner) elements.push_back(static_cast<int>(each + first + index * stride));
    }
  }

  std::vector<int> array;
  std::vector<int> elements = {0};
  ArrayDescriptor descriptor{};
};

std::vector<int> packed_integers(const Buffer& buffer) {
  std::vector<int> values(buffer.bytes() / sizeof(int));
  buffer.pack(0, buffer.bytes(), reinterpret_cast<std::byte*>(values.data()));
  return values;
}

TEST(Section, GivesWhatACopyOfItsElementsWould) {
  expect_property(500, [] {
    const SectionModel model;
    const Count size = std::ssize(model.elements);
    const Count length = pick(1, 3);
    const Ref<Datatype> type =
        type_vector(Measured::kInExtents, pick(1, 2), length, length + pick(0, 1), named_datatype("MPI_INTEGER"));
    const Count skipped = pick(0, static_cast<int>(size / 2));
    const Count count = (size - skipped) * Count{sizeof(int)} / type->layout->extent();

    const Buffer in_copy{address_of(model.elements.data() + skipped), count, type->layout};
    const Buffer as_given{address_of(static_cast<int*>(model.descriptor.first_element) + skipped), count, type->layout};
    const Buffer scattered = Section(model.descriptor).scattered(as_given).value();
    RC_ASSERT(packed_integers(scattered) == packed_integers(in_copy));
    RC_ASSERT(scattered.length() == count);
    RC_ASSERT(packed_integers(scattered.slice(count / 2, count / 3)) ==
              packed_integers(in_copy.slice(count / 2, count / 3)));
  });
}

}  // namespace
}  // namespace strictmpi

#include "runtime/datatypes/datatype.h"

#include <algorithm>
#include <stdexcept>

#include "generated/catalogue.h"
#include "runtime/base/no_destructor.h"

namespace strictmpi {
namespace {

struct NamedPair {
  const char* name;
  const char* value;
  const char* index;
};

constexpr NamedPair kNamedPairs[] = {
    {"MPI_FLOAT_INT", "MPI_FLOAT", "MPI_INT"},
    {"MPI_DOUBLE_INT", "MPI_DOUBLE", "MPI_INT"},
    {"MPI_LONG_INT", "MPI_LONG", "MPI_INT"},
    {"MPI_2INT", "MPI_INT", "MPI_INT"},
    {"MPI_SHORT_INT", "MPI_SHORT", "MPI_INT"},
    {"MPI_LONG_DOUBLE_INT", "MPI_LONG_DOUBLE", "MPI_INT"},
    {"MPI_2REAL", "MPI_REAL", "MPI_REAL"},
    {"MPI_2DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION"},
    {"MPI_2INTEGER", "MPI_INTEGER", "MPI_INTEGER"},
    {"MPI_2COMPLEX", "MPI_COMPLEX", "MPI_COMPLEX"},
    {"MPI_2DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX"},
};

bool has_byte_displacements(const Recipe& recipe) {
  auto is_offset = [](const Recipe::Argument& argument) { return argument.role == Recipe::Role::kOffset; };
  auto part_has = [](const Ref<Datatype>& part) { return part->layout->may_span_variables; };
  return std::ranges::any_of(recipe.arguments, is_offset) || std::ranges::any_of(recipe.types, part_has);
}

class NamedDatatypes {
 public:
  NamedDatatypes() {
    for (const Basic& basic : basic_types()) add(basic.name, Layout::basic(basic));
    for (const NamedPair& pair : kNamedPairs) {
      add(pair.name, Layout::pair(find(pair.value).layout, find(pair.index).layout));
    }
    for (const char* marker : {"MPI_LB", "MPI_UB"}) add(marker, Layout::blocks({}));
  }

  const std::vector<Ref<Datatype>>& all() const { return types_; }

  Datatype& find(std::string_view name) const {
    auto position = std::ranges::find(names_, name);
    return *types_.at(position - names_.begin());
  }

 private:
  void add(const char* name, const LayoutRef& layout) {
    auto type = make_ref<Datatype>(layout, Recipe{});
    type->name = name;
    type->is_committed = true;
    types_.push_back(type);
    names_.emplace_back(name);
  }

  std::vector<Ref<Datatype>> types_;
  // The standard names are kept apart from the types, since the program can rename a predefined type.
  std::vector<std::string_view> names_;
};

}  // namespace

Datatype::Datatype(LayoutRef layout, Recipe recipe)
    : Attributed(kKind), layout(std::move(layout)), recipe(std::move(recipe)) {
  for (const Ref<Datatype>& part : this->recipe.types) nesting_ = std::max(nesting_, part->nesting_ + 1);
  if (nesting_ > kMaxNesting) refuse(problem::ResourceNesting{.limit = kMaxNesting});
  this->layout->may_span_variables |= has_byte_displacements(this->recipe);
}

const std::vector<Ref<Datatype>>& named_datatypes() {
  return singleton<NamedDatatypes>().all();
}

Datatype& named_datatype(std::string_view name) {
  return singleton<NamedDatatypes>().find(name);
}

Datatype& byte_datatype() {
  static Datatype& type = named_datatype("MPI_BYTE");
  return type;
}

Ref<Datatype> type_for_contents(Datatype& part) {
  if (part.is_predefined()) return part;
  auto stand_in = make_ref<Datatype>(part.layout, part.recipe);
  stand_in->is_committed = part.is_committed;
  return stand_in;
}

}  // namespace strictmpi

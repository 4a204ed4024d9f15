#include "runtime/datatypes/type_selection.h"

#include <absl/strings/str_cat.h>
#include <cfloat>
#include <map>
#include <tuple>

#include "runtime/base/no_destructor.h"

namespace strictmpi {
namespace {

struct FortranKind {
  TypeClass type_class;
  const char* name;
  Count precision;
  Count range;
};

// The kinds are listed in the order in which SELECTED_INT_KIND and SELECTED_REAL_KIND try them.
constexpr FortranKind kFortranKinds[] = {
    {TypeClass::kInteger, "MPI_INTEGER1", 0, 2},
    {TypeClass::kInteger, "MPI_INTEGER2", 0, 4},
    {TypeClass::kInteger, "MPI_INTEGER4", 0, 9},
    {TypeClass::kInteger, "MPI_INTEGER8", 0, 18},
    {TypeClass::kInteger, "MPI_INTEGER16", 0, 38},
    {TypeClass::kReal, "MPI_REAL4", 6, 37},
    {TypeClass::kReal, "MPI_REAL8", 15, 307},
    {TypeClass::kReal, "MPI_LONG_DOUBLE", LDBL_DIG, 4931},
    {TypeClass::kReal, "MPI_REAL16", 33, 4931},
    {TypeClass::kComplex, "MPI_COMPLEX8", 6, 37},
    {TypeClass::kComplex, "MPI_COMPLEX16", 15, 307},
    {TypeClass::kComplex, "MPI_C_LONG_DOUBLE_COMPLEX", LDBL_DIG, 4931},
    {TypeClass::kComplex, "MPI_COMPLEX32", 33, 4931},
};

Ref<Datatype> make_unnamed_predefined(const LayoutRef& layout, Recipe recipe) {
  auto type = make_ref<Datatype>(layout, std::move(recipe));
  type->is_committed = true;
  type->make_permanent();
  return type;
}

Recipe f90_recipe(TypeClass type_class, Count precision, Count range) {
  if (type_class == TypeClass::kInteger) return {Combiner::kF90Integer, {{Recipe::Role::kInteger, {range}}}};
  return {type_class == TypeClass::kReal ? Combiner::kF90Real : Combiner::kF90Complex,
          {{Recipe::Role::kInteger, {precision, range}}}};
}

struct F90Type {
  std::string name;
  Ref<Datatype> type;
};

std::string f90_name(TypeClass type_class, Count precision, Count range) {
  auto text_of = [](Count value) { return value == kUndefined ? "MPI_UNDEFINED" : std::to_string(value); };
  if (type_class == TypeClass::kInteger) return absl::StrCat("MPI_Type_create_f90_integer(", text_of(range), ")");
  const char* const kind = type_class == TypeClass::kReal ? "real" : "complex";
  return absl::StrCat("MPI_Type_create_f90_", kind, "(", text_of(precision), ", ", text_of(range), ")");
}

bool is_integer(const Basic& type) {
  return type.category == Category::kCInteger || type.category == Category::kFortranInteger ||
         type.category == Category::kMultiLanguage;
}

Datatype* find_named_pair(const Layout& value, const Layout& index) {
  for (const Ref<Datatype>& type : named_datatypes()) {
    const auto& parts = type->layout->block_list();
    if (parts.size() == 2 && parts[0].element.get() == &value && parts[1].element.get() == &index) return type.get();
  }
  return nullptr;
}

}  // namespace

Datatype* type_f90(TypeClass type_class, Count precision, Count range) {
  if (precision == kUndefined && range == kUndefined) return nullptr;
  for (const FortranKind& kind : kFortranKinds) {
    if (kind.type_class != type_class || precision > kind.precision || range > kind.range) continue;
    auto& made = singleton<std::map<std::tuple<TypeClass, Count, Count>, F90Type>>();
    auto& [name, type] = made[{type_class, precision, range}];
    if (type) return type.get();
    name = f90_name(type_class, precision, range);
    type = make_unnamed_predefined(Layout::basic(basic_type(kind.name), name.c_str()),
                                   f90_recipe(type_class, precision, range));
    return type.get();
  }
  return nullptr;
}

Datatype* type_match_size(TypeClass type_class, Count size) {
  struct Matches {
    // Of the kinds of one size the last wins, so that 16 bytes select MPI_REAL16 rather than C's long double.
    Matches() {
      // gfortran has no half-precision kinds, but C and Python have the types.
      by_size[{TypeClass::kReal, 2}] = &named_datatype("MPI_REAL2");
      by_size[{TypeClass::kComplex, 4}] = &named_datatype("MPI_COMPLEX4");
      for (const FortranKind& kind : kFortranKinds) {
        Datatype& type = named_datatype(kind.name);
        by_size[{kind.type_class, type.layout->size()}] = &type;
      }
    }

    std::map<std::pair<TypeClass, Count>, Datatype*> by_size;
  };
  const auto& matches = singleton<Matches>().by_size;
  const auto match = matches.find({type_class, size});
  return match != matches.end() ? match->second : nullptr;
}

Datatype* type_value_index(Datatype& value, Datatype& index) {
  if (!value.is_predefined() || !index.is_predefined()) return nullptr;
  if (Datatype* named = find_named_pair(*value.layout, *index.layout)) return named;

  const Basic* value_type = value.layout->as_basic();
  const Basic* index_type = index.layout->as_basic();
  if (value_type == nullptr || index_type == nullptr || !is_integer(*index_type)) return nullptr;
  if (value_type->category != Category::kFloatingPoint && !is_integer(*value_type)) return nullptr;

  Ref<Datatype>& pair = singleton<std::map<std::pair<Datatype*, Datatype*>, Ref<Datatype>>>()[{&value, &index}];
  if (!pair) {
    pair =
        make_unnamed_predefined(Layout::pair(value.layout, index.layout), {Combiner::kValueIndex, {}, {value, index}});
  }
  return pair.get();
}

}  // namespace strictmpi

// The monitor's description of the program's variables: their types, where they lie, and what the source shows of a
// call's arguments. Only the monitor reads debug information, so ranks request these descriptions from it.
#pragma once

#include "runtime/calls/location.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::protocol {

// A CodeAddress stands for a declaration if its module is this prefix, followed by the scope, the variable's name, the
// file and the real module, each on a line. Its offset is then the line number. So any host's monitor can show it, and
// two variables that are declared on one line stay distinct.
inline constexpr std::string_view kDeclarationPrefix = "(declaration)";

struct Type {
  enum class Form {
    // Storage can hold anything: it is a union, an array of bytes, or a type that is not understood.
    kStorage,
    kCharacter,
    kSigned,
    kUnsigned,
    // An enumeration, or another integer whose signedness means nothing.
    kInteger,
    kFloat,
    kPointer,
    kArray,
    kRecord,
  };
  struct Member {
    // The name is empty for a base class.
    std::string name;
    Count offset = 0;
    int type = 0;
  };
  static constexpr int kNone = -1;

  Form form = Form::kStorage;
  std::string name;
  Count bytes = 0;
  // The index in Variables::types of an array's element type, or of a pointer's target type if that is described.
  int element = kNone;
  std::vector<Member> members = {};
  // The first allocatable or pointer component of a derived type in Fortran. The name is empty if there is none.
  Member indirect_component = {};
};

// Where a value lies, as an offset from a base address.
struct Slot {
  // The frame's top is the caller's stack pointer.
  // A static variable lies at a fixed distance from the return address.
  enum class Base { kNone, kFrameTop, kFramePointer, kStackPointer, kReturnAddress, kRegister };

  Base base = Base::kNone;
  Count offset = 0;
  // Whether the slot holds the value's address rather than the value.
  bool is_indirect = false;
  // The register's number in DWARF.
  int register_number = 0;
};

// A dimension of an array whose size is known only at run time: a constant, plus the word in the slot if there is one.
struct Dimension {
  Count constant = 0;
  Slot slot = {};
};

struct Variable {
  std::string name;
  // The declaration as text, such as "int values[4]".
  std::string declaration;
  CodeAddress declared_at = {};
  // If the variable has `dimensions`, `type` is that of its elements and `slot` holds its address.
  int type = 0;
  Slot slot;
  std::vector<Dimension> dimensions = {};
  // Whether the statement that makes the call mentions the variable.
  bool is_named = false;
  bool is_fortran = false;
  // Whether the variable is allocatable. Debug information describes it as a pointer, but it owns its target, which has
  // no other type.
  bool is_allocatable = false;
};

// The monitor answers with Variables.
struct FindVariables {
  enum class Sort {
    // Those that are certainly live in the frame that a return address leads to.
    kLive,
    // The one static variable that contains an address.
    kStatic,
    // Those that hold nothing yet, in the function whose first hook returns to the address.
    kUnset,
  };

  CodeAddress address;
  Sort sort = Sort::kLive;
};

// What the source shows of a call in Fortran.
struct FortranStatement {
  // The names in the statement, in lower case, except for those of dummy arguments.
  std::vector<std::string> names;
  // The subroutine and its number of arguments are set only if the statement is one plain CALL.
  std::string subroutine = {};
  int arguments = 0;
};

// A variable that an argument of a call in C or C++ comes from: directly, or through pointers that it was assigned to.
struct ArgumentSource {
  std::string name;
  // The type that the nearest of those pointers points to, ignoring void and character types. The text is empty if
  // there is no such pointer.
  std::string view;
  // Whether the argument derives from the whole variable, with no member access on the way.
  bool is_whole = true;
};

// What the source of one function shows of a call's arguments.
struct Derivation {
  std::vector<ArgumentSource> variables;
  // The function's pointer and reference parameters that the arguments come from. A parameter's own type counts towards
  // its view.
  std::vector<ArgumentSource> parameters;
  // All names in the statement.
  std::vector<std::string> words;
};

struct Variables {
  std::vector<Type> types;
  std::vector<Variable> list;
  FortranStatement statement = {};
  // The range of offsets in the module that have the same answer, even if that is none. For a frame, the range is empty
  // unless the code has no debug information.
  Count begin = 0;
  Count end = 0;
  // A derivation for each function of the frame, from the innermost inlined function outwards.
  std::vector<Derivation> derivations = {};
  // What has kept the monitor from describing the variables of a frame.
  std::optional<Unchecked> missing = std::nullopt;
};

}  // namespace strictmpi::protocol

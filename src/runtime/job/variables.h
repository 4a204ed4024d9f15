#pragma once

#include "runtime/calls/location.h"

// What the monitor tells a rank of the program's variables.
namespace strictmpi::notice {

// In a CodeAddress, it makes the offset the monitor's number for a declaration.
inline constexpr const char* kDeclarations = "(declarations)";

struct Type {
  enum class Form {
    // It can hold anything: a union, an array of bytes, or a type that is not understood.
    kStorage,
    kCharacter,
    kSigned,
    kUnsigned,
    // An enumeration, or another whose sign means nothing.
    kInteger,
    kFloat,
    kPointer,
    kArray,
    kRecord,
  };
  struct Member {
    // Empty for a base class.
    std::string name;
    Count offset = 0;
    int type = 0;
  };
  static constexpr int kNone = -1;

  Form form = Form::kStorage;
  std::string name;
  Count bytes = 0;
  // That of an array, or what a pointer points to, where that is described.
  int element = kNone;
  std::vector<Member> members = {};
};

struct Slot {
  // The frame's top is the caller's stack pointer.
  // A static variable lies at a fixed distance from the return address.
  enum class Base { kNone, kFrameTop, kFramePointer, kStackPointer, kReturnAddress };

  Base base = Base::kNone;
  Count offset = 0;
  // It holds the address of the word that is meant.
  bool is_indirect = false;
};

// One dimension of an array whose size is known only at run time: a constant, plus the word in any slot.
struct Dimension {
  Count constant = 0;
  Slot slot = {};
};

struct Variable {
  std::string name;
  // "int values[4]"
  std::string declaration;
  Count declaration_number = 0;
  // If it has dimensions, these are the type of its elements and the slot that holds its address.
  int type = 0;
  Slot slot;
  std::vector<Dimension> dimensions = {};
  // The statement that makes the call has its name.
  bool is_named = false;
  bool is_fortran = false;
  // It is described as a pointer, but what it points to is its own and has no other type.
  bool is_allocatable = false;
};

// Answered with Variables: those that are certainly live in the frame that a return address leads to, or the one static
// variable that holds an address.
struct FindVariables {
  CodeAddress address;
  bool is_static = false;
};

// What the source shows of a call in Fortran.
struct FortranStatement {
  // In lower case, and apart from those of dummy arguments.
  std::vector<std::string> names;
  // Only if it is one plain CALL.
  std::string subroutine = {};
  int arguments = 0;
};

struct Variables {
  std::vector<Type> types;
  std::vector<Variable> list;
  FortranStatement statement = {};
  // For a static variable, or for none: the offsets in the module that have the same answer.
  Count begin = 0;
  Count end = 0;
};

}  // namespace strictmpi::notice

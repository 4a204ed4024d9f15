// What the source and the debug information say about the memory that a pointer argument points to. The answer rests on
// the types in the argument's expression, so it needs no variable's value, and holds at any level of optimization.
#pragma once

#include "runtime/protocol/variables.h"

namespace strictmpi::protocol {

// Asks about one argument of the call that returns to `address`. The monitor answers with an ArgumentTrace.
struct TraceArgument {
  CodeAddress address;
  // The function that is called, its number of parameters, and the parameter in question.
  std::string function;
  int parameters = 0;
  int index = 0;
  std::string parameter;
  // The argument is no pointer, but the std::vector that the callee takes one from.
  bool is_vector = false;
};

// The type that the memory has according to one variable, member or container on the argument's way.
struct View {
  // The name is that of an expression, such as "cells[]".
  Variable object;
  bool is_element = false;
  // The memory was made with this type, as opposed to a pointer or reference saying so.
  bool is_declared = false;
  // If not, the view can only vouch for a datatype.
  bool is_evidence = true;
};

// A word that is computed from the address or register in `base`, by loading at each of the offsets in turn.
struct Computation {
  Slot base;
  std::vector<Count> loads;
};

// The std::vector whose elements an argument points to.
struct VectorBounds {
  Variable vector;
  Computation begin;
  Computation end;
  // The elements are vectors, and the argument points to the elements of one of those.
  bool is_outer = false;
  // The source shows that the vector has no elements, so nothing has to be computed.
  bool is_empty = false;
};

// One way by which an argument can get its value.
struct Source {
  std::vector<View> views;
  // The program casts the memory to a type, so no view says what it holds.
  bool is_reinterpreted = false;
  // The way goes on in the caller, whose question this is but for the address.
  std::optional<TraceArgument> parameter = std::nullopt;
  // The local variable that the memory lies in.
  std::optional<Variable> local = std::nullopt;
  // In Fortran, memory in the frame is the compiler's copy unless it lies in `local`.
  bool may_be_copy = false;
  // The number of the block or statement that `local` or the copy lasts for. Zero stands for the whole frame.
  int scope = 0;
  std::optional<VectorBounds> vector = std::nullopt;
};

struct ArgumentTrace {
  // Only the table's types are set.
  Variables table;
  // There is none if nothing is known.
  std::vector<Source> sources;
  // In Fortran, the argument is a constant or an expression of type default integer.
  bool is_default_integer = false;
};

// Asks whether a scope has ended when its frame makes a call. The monitor answers with the same message.
struct ScopeEnd {
  int scope = 0;
  // The MPI function, and its stack up to the scope's frame.
  std::string function;
  CodeStack stack;
  bool has_ended = false;
};

}  // namespace strictmpi::protocol

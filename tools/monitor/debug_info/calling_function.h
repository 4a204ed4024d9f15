// One source function of a stack frame, with what is needed to read the arguments of the call that it makes.
#pragma once

#include "monitor/debug_info/fortran_names.h"
#include "monitor/debug_info/frame_slots.h"
#include "monitor/debug_info/scopes.h"
#include "monitor/debug_info/type_table.h"
#include "monitor/source_files.h"

namespace strictmpi::monitor {

struct CallingFunction {
  // Returns the question for the caller, or nullopt if the variable is no parameter.
  std::optional<protocol::TraceArgument> question_about(Dwarf_Die variable) const;
  // Describes a variable, or with `text` and `type`, an object that is reached through it.
  protocol::Variable describe(Dwarf_Die variable) const;
  protocol::Variable describe(Dwarf_Die variable, const std::string& text, Dwarf_Die type) const;
  // Returns nullopt unless the variable lies in the frame.
  std::optional<protocol::Variable> describe_local(Dwarf_Die variable) const;

  Module& module;
  const Module::CallSite& site;
  const FrameSlots& slots;
  Dwarf_Die die;
  const SourceFrame& frame;
  bool is_inlined;
  bool is_optimized;
  std::vector<NamedVariable> variables;

  SourceFiles& sources;
  GlobalNames& globals;
  FortranNames& fortran_names;
  Scopes& scopes;
  TypeTable& types;
};

}  // namespace strictmpi::monitor

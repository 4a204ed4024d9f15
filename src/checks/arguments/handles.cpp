#include "checks/arguments/handles.h"

#include "checks/lifetimes/tombstones.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/basic.h"
#include "runtime/objects/handle_table.h"

namespace strictmpi::checks {
namespace {

ErrorClass error_class_of(Kind kind) {
  using enum ErrorClass;
  // The standard has no class for a message, and MPI_ERR_REQUEST is what other MPIs use.
  static constexpr std::array<ErrorClass, kKindCount> kClasses = {
      kComm, kType, kErrhandler, kGroup, kInfo, kKeyval, kRequest, kOp, kRequest, kWin, kFile, kSession, kArg};
  return kClasses[static_cast<std::size_t>(kind)];
}

Problem use_of_freed(Handle handle, Name name, const Tombstone& tombstone) {
  return problem::HandleFreed{.error_class = error_class_of(handle.kind),
                              .parameter = name.text(),
                              .handle = label_of(handle),
                              .freed = tombstone.freed,
                              .made = tombstone.made};
}

[[noreturn]] void refuse_freed(Handle handle, Name name, const Tombstone& tombstone) {
  refuse(use_of_freed(handle, name, tombstone));
}

void refuse_if_handled(Problem problem, const ErrorTarget& target) {
  if (!target.errhandler->ends_job()) refuse(std::move(problem));
  report(std::move(problem));
}

}  // namespace

std::string handle_bits(Word raw) {
  return hexadecimal(std::in_range<std::int32_t>(raw) ? static_cast<std::uint32_t>(raw) : raw);
}

void refuse_handle(const SuspectHandle& suspect, Kind expected, Name name) {
  const ErrorClass error_class = error_class_of(expected);
  if (suspect.null_name != nullptr) {
    refuse(problem::HandleNull{error_class, name.text(), suspect.null_name, type_name(expected)});
  }
  const std::optional<Handle> handle = suspect.handle;
  if (!handle || (suspect.object == nullptr && !handle_table(handle->kind).was_issued(handle->serial))) {
    refuse(problem::HandleInvalid{error_class, name.text(), handle_bits(suspect.raw), type_name(expected)});
  }
  if (handle->kind == expected) refuse_freed(*handle, name, find_tombstone(*handle));
  refuse(problem::HandleWrongKind{.error_class = error_class,
                                  .parameter = name.text(),
                                  .handle = suspect.object != nullptr ? suspect.object->label() : label_of(*handle),
                                  .actual = type_name(handle->kind),
                                  .expected = type_name(expected),
                                  .made = suspect.object != nullptr ? suspect.object->made() : Call()});
}

Datatype& instead_of_null_datatype(const Comm& comm, Name name) {
  refuse_if_handled(
      problem::HandleNull{ErrorClass::kType, name.text(), "MPI_DATATYPE_NULL", type_name(Kind::kDatatype)}, comm);
  return byte_datatype();
}

void freed_again(const Keyval& keyval, Name name) {
  refuse_if_handled(use_of_freed(keyval.handle(), name, find_tombstone(keyval.handle())), comm_self());
}

void not_predefined(const Object& object, Name name) {
  if (object.is_predefined())
    refuse(problem::HandlePredefined{error_class_of(object.kind()), name.text(), object.label()});
}

void can_be_freed(const Object& object, Name name) {
  if (!object.is_held()) refuse_freed(object.handle(), name, find_tombstone(object.handle()));
  if (object.is_being_freed()) {
    refuse_freed(object.handle(), name, {.handle = object.handle(), .made = object.made().site, .freed = {}});
  }
}

void refuse_not_ready(const Comm& comm, Name name) {
  refuse(problem::CommNotReady{.parameter = name.text(), .comm = comm.label(), .made = comm.made()});
}

void report_if_pending(const Comm& comm, Name name) {
  if (!comm.is_ready)
    report(problem::CommEarlyHandler{.parameter = name.text(), .comm = comm.label(), .made = comm.made()});
}

Comm& intra(Comm& comm, Name name) {
  if (comm.is_inter()) refuse(problem::CommInter{name.text(), comm.label(), current_function(), comm.made()});
  return comm;
}

Comm& inter(Comm& comm, Name name) {
  if (!comm.is_inter()) refuse(problem::CommIntra{name.text(), comm.label(), current_function(), comm.made()});
  return comm;
}

void object_to_uncommitted(const Datatype& type, Name name) {
  if (type.may_be_committed) return report(problem::DatatypeAssumedCommitted{name.text(), type.label(), type.made()});
  refuse(problem::DatatypeUncommitted{.parameter = name.text(), .datatype = type.label(), .made = type.made()});
}

Keyval& keyval_for(Keyval& keyval, Kind kind, Name name) {
  if (keyval.made_for == kind) return keyval;
  refuse(problem::KeyvalWrongObject{.parameter = name.text(),
                                    .keyval = keyval.label(),
                                    .actual = type_name(keyval.made_for),
                                    .expected = type_name(kind),
                                    .made = keyval.made()});
}

Keyval& changeable(Keyval& keyval, Name name) {
  if (keyval.is_predefined()) refuse(problem::KeyvalPredefined{.parameter = name.text(), .keyval = keyval.label()});
  return keyval;
}

Errhandler& errhandler_for(Errhandler& errhandler, Kind kind, Name name) {
  const Kind made_for = errhandler.made_for.value_or(kind);
  if (made_for == kind) return errhandler;
  refuse(problem::ErrhandlerWrongObject{
      .parameter = name.text(), .actual = type_name(made_for), .expected = type_name(kind), .made = errhandler.made()});
}

}  // namespace strictmpi::checks

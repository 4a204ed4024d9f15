#include "api/c/handles.h"

#include <datatype_constants.h>

#include "checks/arguments/ranks.h"
#include "checks/observer/observer.h"
#include "runtime/files/file.h"
#include "runtime/lifecycle/environment.h"
#include "runtime/p2p/receive.h"
#include "runtime/reductions/op.h"

namespace strictmpi::api {
namespace {

#define STRICTMPI_CONSTANT(name) to_word(name), #name

using PredefinedKeyvals = std::vector<Ref<Keyval>>;

void bind(Object& object, Word constant, const char* name) {
  object.predefine(constant, name);
  predefined_slot(constant) = &object;
}

void bind_ops() {
  using enum Builtin;
  bind(builtin_op(kSum), STRICTMPI_CONSTANT(MPI_SUM));
  bind(builtin_op(kProd), STRICTMPI_CONSTANT(MPI_PROD));
  bind(builtin_op(kMin), STRICTMPI_CONSTANT(MPI_MIN));
  bind(builtin_op(kMax), STRICTMPI_CONSTANT(MPI_MAX));
  bind(builtin_op(kLand), STRICTMPI_CONSTANT(MPI_LAND));
  bind(builtin_op(kLor), STRICTMPI_CONSTANT(MPI_LOR));
  bind(builtin_op(kLxor), STRICTMPI_CONSTANT(MPI_LXOR));
  bind(builtin_op(kBand), STRICTMPI_CONSTANT(MPI_BAND));
  bind(builtin_op(kBor), STRICTMPI_CONSTANT(MPI_BOR));
  bind(builtin_op(kBxor), STRICTMPI_CONSTANT(MPI_BXOR));
  bind(builtin_op(kMinloc), STRICTMPI_CONSTANT(MPI_MINLOC));
  bind(builtin_op(kMaxloc), STRICTMPI_CONSTANT(MPI_MAXLOC));
  bind(builtin_op(kReplace), STRICTMPI_CONSTANT(MPI_REPLACE));
  bind(builtin_op(kNoOp), STRICTMPI_CONSTANT(MPI_NO_OP));
}

void bind_keyval(Kind kind, Word constant, const char* name) {
  singleton<PredefinedKeyvals>().push_back(make_ref<Keyval>(kind));
  singleton<PredefinedKeyvals>().back()->predefine(constant, name);
}

void bind_keyvals() {
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_TAG_UB));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_IO));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_HOST));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_WTIME_IS_GLOBAL));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_APPNUM));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_LASTUSEDCODE));
  bind_keyval(Kind::kComm, STRICTMPI_CONSTANT(MPI_UNIVERSE_SIZE));
  bind_keyval(Kind::kWindow, STRICTMPI_CONSTANT(MPI_WIN_BASE));
  bind_keyval(Kind::kWindow, STRICTMPI_CONSTANT(MPI_WIN_DISP_UNIT));
  bind_keyval(Kind::kWindow, STRICTMPI_CONSTANT(MPI_WIN_SIZE));
  bind_keyval(Kind::kWindow, STRICTMPI_CONSTANT(MPI_WIN_CREATE_FLAVOR));
  bind_keyval(Kind::kWindow, STRICTMPI_CONSTANT(MPI_WIN_MODEL));
}

[[gnu::constructor]] void bind_constants() {
  checks::install_observer();
  checks::spelling = {rank_to_abi, tag_to_abi};
  bind(comm_world(), STRICTMPI_CONSTANT(MPI_COMM_WORLD));
  bind(comm_self(), STRICTMPI_CONSTANT(MPI_COMM_SELF));
  bind(empty_group(), STRICTMPI_CONSTANT(MPI_GROUP_EMPTY));
  bind(info_env(), STRICTMPI_CONSTANT(MPI_INFO_ENV));
  file_null().predefine(null_handle(Kind::kFile).value, "MPI_FILE_NULL");
  bind(message_no_proc(), STRICTMPI_CONSTANT(MPI_MESSAGE_NO_PROC));
  bind(predefined_errhandler(Errhandler::Action::kFatal), STRICTMPI_CONSTANT(MPI_ERRORS_ARE_FATAL));
  bind(predefined_errhandler(Errhandler::Action::kAbort), STRICTMPI_CONSTANT(MPI_ERRORS_ABORT));
  bind(predefined_errhandler(Errhandler::Action::kReturn), STRICTMPI_CONSTANT(MPI_ERRORS_RETURN));
  for (const auto& [name, constant] : kDatatypeConstants) bind(named_datatype(name), to_word(constant), name);
  bind_ops();
  bind_keyvals();
}

}  // namespace

const NullHandle& null_handle(Kind kind) {
  static const std::array<NullHandle, kKindCount> by_kind = {{
      {STRICTMPI_CONSTANT(MPI_COMM_NULL)},
      {STRICTMPI_CONSTANT(MPI_DATATYPE_NULL)},
      {STRICTMPI_CONSTANT(MPI_ERRHANDLER_NULL)},
      {STRICTMPI_CONSTANT(MPI_GROUP_NULL)},
      {STRICTMPI_CONSTANT(MPI_INFO_NULL)},
      {STRICTMPI_CONSTANT(MPI_KEYVAL_INVALID)},
      {STRICTMPI_CONSTANT(MPI_MESSAGE_NULL)},
      {STRICTMPI_CONSTANT(MPI_OP_NULL)},
      {STRICTMPI_CONSTANT(MPI_REQUEST_NULL)},
      {STRICTMPI_CONSTANT(MPI_WIN_NULL)},
      {STRICTMPI_CONSTANT(MPI_FILE_NULL)},
      {STRICTMPI_CONSTANT(MPI_SESSION_NULL)},
      {0, "NULL"},
  }};
  return by_kind[static_cast<std::size_t>(kind)];
}

Object* find_predefined_keyval(Word word) {
  if (fortran_call() != nullptr) word -= kFortranKeyvalOffset;
  for (const Ref<Keyval>& keyval : singleton<PredefinedKeyvals>()) {
    if (keyval->constant() == word) return keyval.get();
  }
  return nullptr;
}

void refuse_handle(Word word, Kind expected, Name name) {
  checks::SuspectHandle suspect{.raw = word, .handle = decode(word), .object = find_object(word, expected)};
  if (suspect.object != nullptr) suspect.handle = suspect.object->handle();
  if (word == null_handle(expected).value) suspect.null_name = null_handle(expected).name;
  checks::refuse_handle(suspect, expected, name);
}

Datatypes datatypes(const MPI_Datatype* raw, Count length, Commit commit, Name name) {
  Datatypes types;
  const HandleCells handles(raw, length, name);
  for (Count index = 0; index < length; ++index) {
    const Name element = name[index];
    auto& type = object<Datatype>(handles[index], element);
    types.emplace_back(commit == Commit::kNeeded ? checks::committed(type, element) : type);
  }
  return types;
}

const Hints& hints(Word raw, Name name) {
  const Info* info = object_or_null<Info>(raw, name);
  return info != nullptr ? info->hints : singleton<Hints>();
}

Ref<ErrorTarget> null_object(Kind kind, Errhandler& errhandler) {
  auto object = make_ref<ErrorTarget>(kind);
  object->predefine(null_handle(kind).value, null_handle(kind).name);
  object->errhandler = errhandler;
  return object;
}

}  // namespace strictmpi::api

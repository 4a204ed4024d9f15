// Wraps the program's callbacks in closures that the engine can call without knowing the ABI or the language. A
// callback runs with the library's lock released, so it may call MPI, and an exception that it throws passes through
// the library.
#pragma once

#include <bit>
#include <limits>

#include "api/c/attributes.h"
#include "api/c/entry.h"
#include "api/c/error_codes.h"
#include "api/c/status.h"
#include "runtime/reductions/op.h"
#include "runtime/requests/generalized.h"

namespace strictmpi::api {

// Calls a function of the program. The arguments are evaluated with the library's lock held, and the function runs
// without it.
template <class Function, class... Arguments>
auto call_program(Function* function, Arguments... arguments) {
  const Unlocked unlocked;
  try {
    return function(arguments...);
  } catch (...) {
    is_programs_exception = true;
    throw;
  }
}

inline void require_success(int code, const char* callback) {
  if (code != MPI_SUCCESS) refuse(callback_failure(callback, code));
}

// Fortran reads a handle, or a narrower integer, from the first bytes of what it is given.
static_assert(std::endian::native == std::endian::little);

// Marks a callback's argument that is passed by address in C as well as in Fortran.
template <class T>
struct ByAddress {
  T* address;
};

// A keyval's extra_state, as one call of a callback gets it. In Fortran, that is a variable which it could assign to.
struct KeyvalState {
  void report_if_changed(const char* callback) const {
    if (given != original) checks::report(problem::CallbackChangesState{callback});
  }

  void* const original;
  void* given = original;
};

// A callback that returns an error code. A Fortran callback takes all arguments by address, and one more for the code.
// The language is that of the call that registers the callback.
template <class Function>
class Callback {
 public:
  explicit Callback(Function* function) : function_(function) {}

  int operator()(auto... arguments) const {
    if (!is_fortran) return call_program(function_, for_c(arguments)...);
    using Subroutine = void(decltype(for_fortran(arguments))..., int*);
    int code = MPI_SUCCESS;
    call_program(from_word<Subroutine*>(to_word(function_)), for_fortran(arguments)..., &code);
    return code;
  }

  template <class Raw>
  Raw handle(const Object& object) const {
    return handle_for_callback<Raw>(object, is_fortran);
  }

  const bool is_fortran = fortran_call() != nullptr;

 private:
  static auto for_c(auto value) { return value; }
  template <class T>
  static T* for_c(ByAddress<T> argument) {
    return argument.address;
  }
  static void* for_c(KeyvalState* state) { return state->given; }
  static void* for_fortran(auto& value) { return &value; }
  static void* for_fortran(KeyvalState*& state) { return &state->given; }
  template <class T>
  static void* for_fortran(ByAddress<T>& argument) {
    return argument.address;
  }

  Function* function_;
};

// `Integer` is the type of an attribute in Fortran.
template <class Raw, class Integer, class Function>
Keyval::Copy make_copier(Function* function, void* state) {
  if (function == nullptr) return nullptr;
  if (to_word(function) == to_word(MPI_COMM_DUP_FN)) {
    return [](Attributed& /*owner*/, Keyval& /*keyval*/, AttributeValue value) { return value; };
  }
  return [copy = Callback(function), state](Attributed& owner, Keyval& keyval, AttributeValue value) {
    void* const original = as_seen_by(copy.is_fortran, value);
    void* copied = nullptr;
    int is_copied = 0;
    KeyvalState extra{state};
    require_success(copy(copy.template handle<Raw>(owner), handle_of<int>(keyval), &extra, original,
                         ByAddress<void*>{&copied}, ByAddress<int>{&is_copied}),
                    "copy_attr_fn");
    extra.report_if_changed("copy_attr_fn");
    if (copy.is_fortran) copied = pointer_to(static_cast<Integer>(address_of(copied)));
    // A value that is copied unchanged stays a value of the language that set it.
    if (copied != original) value = as_stored_by(copy.is_fortran, copied);
    return is_copied != 0 ? std::optional(value) : std::nullopt;
  };
}

template <class T, class FortranInteger = MPI_Aint, class Raw>
Ref<Keyval> make_keyval(int (*copy)(Raw, int, void*, void*, void*, int*), int (*erase)(Raw, int, void*, void*),
                        void* state) {
  Keyval::Delete on_delete;
  if (erase != nullptr) {
    on_delete = [erase = Callback(erase), state](Attributed& owner, Keyval& keyval, const AttributeValue& value) {
      KeyvalState extra{state};
      require_success(
          erase(erase.template handle<Raw>(owner), handle_of<int>(keyval), as_seen_by(erase.is_fortran, value), &extra),
          "delete_attr_fn");
      extra.report_if_changed("delete_attr_fn");
    };
  }
  return make_ref<Keyval>(T::kKind, make_copier<Raw, FortranInteger>(copy, state), std::move(on_delete));
}

// An error handler and an operation get only addresses, so they are called alike in both languages.
template <class T, class Raw>
Ref<Errhandler> make_errhandler(void (*function)(Raw*, int*, ...)) {
  return make_ref<Errhandler>(T::kKind,
                              [function, is_fortran = fortran_call() != nullptr](ErrorTarget& target, int code) {
                                auto handle = handle_for_callback<Raw>(target, is_fortran);
                                call_program(function, &handle, &code);
                                return code;
                              });
}

template <class Length>
Ref<Op> make_op(void (*function)(void*, void*, Length*, MPI_Datatype*), bool is_commutative) {
  auto apply = [function, is_fortran = fortran_call() != nullptr](const Buffer& in, const Buffer& inout,
                                                                  Datatype& type) {
    for (Count done = 0; done < in.count;) {
      const Count step = std::min<Count>(in.count - done, std::numeric_limits<Length>::max());
      auto length = static_cast<Length>(step);
      auto handle = handle_for_callback<MPI_Datatype>(type, is_fortran);
      const Count offset = done * in.layout->extent();
      call_program(function, pointer_to(in.address + offset), pointer_to(inout.address + offset), &length, &handle);
      done += step;
    }
  };
  return make_ref<Op>(apply, to_word(function), is_commutative);
}

// The extra_state of a generalized request. In Fortran, extra_state is the value of a variable. Common MPIs pass the
// callbacks that variable itself, and programs count on seeing what the callbacks store there. But the variable can be
// a temporary, so it is written only if a callback changes the value.
class RequestState {
 public:
  explicit RequestState(void* raw) : raw_(raw), value_(fortran_call() != nullptr ? *static_cast<MPI_Aint*>(raw) : 0) {}

  int call(const auto& callback, auto... arguments) {
    const MPI_Aint before = value_;
    const int code = callback(ByAddress<void>{callback.is_fortran ? &value_ : raw_}, arguments...);
    if (value_ != before) *static_cast<MPI_Aint*>(raw_) = value_;
    return code;
  }

 private:
  void* raw_;
  MPI_Aint value_;
};

inline Ref<Request> make_generalized_request(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                                             MPI_Grequest_cancel_function* cancel, void* raw_state) {
  const auto state = std::make_shared<RequestState>(raw_state);
  return make_ref<GeneralizedRequest>(GeneralizedRequest::Callbacks{
      .query =
          [query = Callback(query), state](Status& status) {
            MPI_Status raw{};
            store_status(status, raw);
            const int code = state->call(query, ByAddress<MPI_Status>{&raw});
            status = status_from_abi(raw);
            require_success(code, "query_fn");
          },
      .free = [free = Callback(free), state] { require_success(state->call(free), "free_fn"); },
      .cancel = [cancel = Callback(cancel),
                 state](bool is_complete) { require_success(state->call(cancel, int{is_complete}), "cancel_fn"); },
  });
}

}  // namespace strictmpi::api

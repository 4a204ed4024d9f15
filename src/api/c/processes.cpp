#include "api/c/processes.h"

#include "api/fortran/strings.h"

namespace strictmpi::api {
namespace {

// In a call from Fortran, an array of strings is their characters, one after the other.
std::string fortran_word(const void* array, Count index, const char* parameter) {
  const Count length = fortran_call()->argument(parameter).length;
  return fortran::stripped(static_cast<const char*>(array) + index * length, length);
}

// A Fortran list of arguments ends with a blank string.
Words fortran_words(const void* array, Count first, Count stride, const char* parameter) {
  Words words;
  for (Count index = first; !fortran_word(array, index, parameter).empty(); index += stride) {
    words.push_back(fortran_word(array, index, parameter));
  }
  return words;
}

Words c_words(char** raw, Name name) {
  Words words;
  if (raw == MPI_ARGV_NULL) return words;
  for (char** word = checks::pointer(raw, name); *word != nullptr; ++word) {
    words.emplace_back(*word);
    checks::refuse_if_shorter(raw, std::ssize(words) + 1, sizeof *word, name);
  }
  return words;
}

}  // namespace

Words argument_words(char** raw, const char* parameter) {
  const bool is_fortrans = fortran_call() != nullptr && raw != MPI_ARGV_NULL;
  return is_fortrans ? fortran_words(raw, 0, 1, parameter) : c_words(raw, parameter);
}

std::vector<Words> argument_lists(char*** raw, Count length, const char* parameter) {
  std::vector<Words> lists(length);
  if (raw == MPI_ARGVS_NULL) return lists;
  if (fortran_call() == nullptr) checks::array(raw, length, parameter);
  for (Count index = 0; index < length; ++index) {
    // mpi4py passes a null pointer for a command without arguments.
    if (fortran_call() == nullptr && !is_in_python && raw[index] == MPI_ARGV_NULL)
      checks::report(problem::ProcessNullArguments{Name(parameter)[index].text()});
    lists[index] = fortran_call() != nullptr ? fortran_words(raw, index, length, parameter)
                                             : c_words(raw[index], Name(parameter)[index]);
  }
  return lists;
}

Words command_names(char** raw, Count length, const char* parameter) {
  Words names;
  if (fortran_call() == nullptr) checks::array(raw, length, parameter);
  for (Count index = 0; index < length; ++index) {
    names.push_back(fortran_call() != nullptr ? fortran_word(raw, index, parameter)
                                              : checks::pointer(raw[index], Name(parameter)[index]));
  }
  return names;
}

std::vector<Hints> hints_of_commands(const MPI_Info* raw, Count length, Name name) {
  std::vector<Hints> all;
  const HandleCells handles(raw, length, name);
  for (Count index = 0; index < length; ++index) all.push_back(hints(handles[index], name[index]));
  return all;
}

std::vector<Command> commands_of(const Words& programs, const std::vector<Words>& arguments, const Counts& processes,
                                 const std::vector<Hints>& hints) {
  std::vector<Command> commands;
  for (std::size_t index = 0; index < programs.size(); ++index) {
    commands.push_back({programs[index], arguments[index], processes[index], hints[index]});
  }
  return commands;
}

Ref<Comm> spawn(const std::vector<Command>& commands, int root, Comm& comm, int* error_codes) {
  Count processes = 0;
  auto set_codes = [&](int code) {
    if (error_codes == MPI_ERRCODES_IGNORE) return;
    checks::refuse_if_shorter(error_codes, processes, sizeof(int), "array_of_errcodes");
    std::fill_n(error_codes, processes, code);
  };
  try {
    Ref<Comm> children = comm_spawn(comm.rank() == root ? commands : std::vector<Command>(), root, comm, processes);
    set_codes(MPI_SUCCESS);
    return children;
  } catch (const Problem&) {
    set_codes(MPI_ERR_SPAWN);
    throw;
  }
}

}  // namespace strictmpi::api

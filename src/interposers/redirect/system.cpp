#include "interposers/redirect/system.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace strictmpi::redirect {
namespace {

char** program_arguments = nullptr;
char** program_variables = nullptr;

[[gnu::constructor]] void keep_command(int /*count*/, char** arguments, char** variables) {
  program_arguments = arguments;
  program_variables = variables;
}

long raw_system_call(long number, long first, long second, long third, long fourth) {
#if defined(__x86_64__)
  register long r10 asm("r10") = fourth;
  asm volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
  return number;
#else
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  register long x3 asm("x3") = fourth;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#endif
}

// Returns an error as a negative number.
template <class First, class Second = long, class Third = long>
long system_call(long number, First first, Second second = 0, Third third = 0, long fourth = 0) {
  return raw_system_call(number, (long)first, (long)second, (long)third, fourth);
}

bool sets(std::string_view setting, std::string_view name) {
  return setting.starts_with(name) && setting.size() > name.size() && setting[name.size()] == '=';
}

}  // namespace

void Text::assign(std::initializer_list<std::string_view> parts) {
  characters_[size_ = 0] = '\0';
  for (const std::string_view part : parts) append(part);
}

void Text::append(std::string_view part) {
  for (const char each : part) {
    if (size_ + 1 < sizeof characters_) characters_[size_++] = each;
  }
  characters_[size_] = '\0';
}

void Text::append(std::size_t number) {
  if (number >= 10) append(number / 10);
  const auto digit = static_cast<char>('0' + number % 10);
  append({&digit, 1});
}

std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    number = number * 10 + (text[0] - '0');
  return number;
}

std::string_view variable(std::string_view name) {
  for (char** setting = program_variables; *setting != nullptr; ++setting) {
    if (sets(*setting, name)) return *setting + name.size() + 1;
  }
  return "";
}

Text real_path(const char* path) {
  const long descriptor = system_call(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
  if (descriptor < 0) return {};
  Text link{"/proc/self/fd/"};
  link.append(descriptor);
  char target[PATH_MAX];
  const long length = system_call(SYS_readlinkat, AT_FDCWD, link.c_str(), target, sizeof target);
  system_call(SYS_close, descriptor);
  return {std::string_view(target, std::max(length, 0L))};
}

void exit_with(int status, std::string_view message) {
  system_call(SYS_write, STDERR_FILENO, message.data(), message.size());
  for (;;) system_call(SYS_exit_group, status);
}

void restart_with(char* setting) {
  const std::string_view name(setting, std::string_view(setting).find('='));
  std::size_t count = 0;
  while (program_variables[count] != nullptr) ++count;
  auto** variables = static_cast<char**>(__builtin_alloca((count + 2) * sizeof(char*)));
  char** end = std::remove_copy_if(program_variables, program_variables + count, variables,
                                   [&](const char* each) { return sets(each, name); });
  end[0] = setting;
  end[1] = nullptr;
  system_call(SYS_execve, real_path("/proc/self/exe").c_str(), program_arguments, variables);
}

}  // namespace strictmpi::redirect

// The compiler calls these for string_view.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

std::size_t strlen(const char* text) noexcept {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

int memcmp(const void* one, const void* other, std::size_t bytes) noexcept {
  for (std::size_t index = 0; index < bytes; ++index) {
    const int difference =
        static_cast<const unsigned char*>(one)[index] - static_cast<const unsigned char*>(other)[index];
    if (difference != 0) return difference;
  }
  return 0;
}

void* find_byte(const char* start, int sought, std::size_t bytes) asm("memchr");
void* find_byte(const char* start, int sought, std::size_t bytes) {
  // From version 15 on, libstdc++'s std::find would call memchr.
  for (std::size_t index = 0; index < bytes; ++index) {
    if (start[index] == static_cast<char>(sought)) return const_cast<char*>(start + index);
  }
  return nullptr;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

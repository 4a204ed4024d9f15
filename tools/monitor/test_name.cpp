#include "monitor/test_name.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace strictmpi::monitor {
namespace {

namespace fs = std::filesystem;
using WordList = std::vector<std::string>;

constexpr const char* kPytestVariable = "PYTEST_CURRENT_TEST";

struct Process {
  fs::path file(const char* name) const { return absl::StrCat("/proc/", id, "/", name); }

  WordList words_of(const char* name) const {
    std::ifstream stream(file(name));
    WordList words;
    for (std::string word; std::getline(stream, word, '\0');) words.push_back(word);
    return words;
  }

  fs::path link(const char* name) const {
    std::error_code error;
    return fs::read_symlink(file(name), error);
  }

  Process parent() const {
    std::ifstream status(file("status"));
    std::string word;
    while (status >> word && word != "PPid:") continue;
    Process parent;
    status >> parent.id;
    return parent;
  }

  pid_t id = 0;
};

struct ListedTest {
  std::string name;
  WordList command;
  // Each is NAME=VALUE.
  WordList variables = {};
  fs::path directory = {};
};

std::vector<ListedTest> tests_of_meson(const Process& runner) {
  std::ifstream file(runner.link("cwd") / "meson-info/intro-tests.json");
  std::vector<ListedTest> tests;
  if (!file) return tests;
  for (const nlohmann::json& listed : nlohmann::json::parse(file)) {
    ListedTest& test = tests.emplace_back(ListedTest{listed.at("name"), listed.at("cmd")});
    // Meson adds to the search paths.
    for (const auto& [name, value] : listed.at("env").items()) {
      if (!name.ends_with("PATH")) test.variables.push_back(name + "=" + value.get<std::string>());
    }
    if (listed.at("workdir").is_string()) test.directory = listed.at("workdir").get<std::string>();
  }
  return tests;
}

// ctest overwrites the log of its folder even when it only lists tests, so it is run in another that includes this one.
nlohmann::json listing_of_ctest(const fs::path& program, const fs::path& build) {
  std::string folder = fs::temp_directory_path() / "strictmpi-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return {};
  const absl::Cleanup remove_folder = [&] { fs::remove_all(folder); };
  const std::string escaped = absl::StrReplaceAll(build.string(), {{"\\", "\\\\"}, {"\"", "\\\""}, {"$", "\\$"}});
  std::ofstream(folder + "/CTestTestfile.cmake") << "subdirs(\"" << escaped << "\")\n";

  const char* const script = R"(cd "$1" && exec "$0" --show-only=json-v1 >tests.json 2>/dev/null)";
  const char* const words[] = {"/bin/sh", "-c", script, program.c_str(), folder.c_str(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], nullptr, nullptr, const_cast<char* const*>(words), environ);
  if (error == 0) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return nlohmann::json::parse(std::ifstream(folder + "/tests.json"));
}

// While ctest starts a test, its working directory is the test's.
fs::path build_folder_around(fs::path folder) {
  fs::path outermost;
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "CTestTestfile.cmake")) outermost = folder;
    if (fs::exists(folder / "CMakeCache.txt")) break;
  }
  return outermost;
}

std::vector<ListedTest> tests_of_ctest(const Process& runner) {
  std::vector<ListedTest> tests;
  const fs::path build = build_folder_around(runner.link("cwd"));
  if (build.empty()) return tests;
  const nlohmann::json listing = listing_of_ctest(runner.link("exe"), build);
  for (const nlohmann::json& listed : listing.at("tests")) {
    if (!listed.contains("command")) continue;
    ListedTest& test = tests.emplace_back(ListedTest{listed.at("name"), listed.at("command")});
    for (const nlohmann::json& property : listed.value("properties", nlohmann::json::array())) {
      if (property.at("name") == "ENVIRONMENT") test.variables = property.at("value");
      if (property.at("name") == "WORKING_DIRECTORY") test.directory = property.at("value").get<std::string>();
    }
  }
  return tests;
}

// Of the tests that fit, the most specific is taken, since a test without variables fits all its variants.
std::string name_of_test_in(const Process& process, const std::vector<ListedTest>& tests) {
  if (tests.empty()) return "";
  const WordList command = process.words_of("cmdline");
  const WordList environment = process.words_of("environ");
  auto is_set = [&](const std::string& variable) { return std::ranges::count(environment, variable) > 0; };
  std::map<std::pair<std::size_t, std::size_t>, WordList> names_by_detail;
  for (const ListedTest& test : tests) {
    // A script's command line begins with its interpreter.
    const bool has_command = test.command.size() <= command.size() &&
                             std::equal(test.command.rbegin(), test.command.rend(), command.rbegin());
    std::error_code error;
    const bool has_directory = test.directory.empty() || fs::equivalent(test.directory, process.link("cwd"), error);
    if (has_command && has_directory && std::ranges::all_of(test.variables, is_set))
      names_by_detail[{test.command.size(), test.variables.size()}].push_back(test.name);
  }
  const bool is_certain = !names_by_detail.empty() && names_by_detail.rbegin()->second.size() == 1;
  return is_certain ? names_by_detail.rbegin()->second.front() : "";
}

std::string name_from_runner(const Process& runner, const Process& child) {
  try {
    const bool is_ctest = runner.link("exe").filename() == "ctest";
    return name_of_test_in(child, is_ctest ? tests_of_ctest(runner) : tests_of_meson(runner));
  } catch (const std::exception&) {
    // A job must not fail because its runner's list cannot be read.
    return "";
  }
}

}  // namespace

std::string name_of_running_test() {
  const char* const variable = std::getenv(kPytestVariable);
  const std::string pytest_name = variable != nullptr ? variable : "";
  // The nearest runner names the test. The search stops at pytest, whose own environment lacks its variable.
  auto is_within_pytest = [&](const Process& process) {
    return std::ranges::count(process.words_of("environ"), absl::StrCat(kPytestVariable, "=", pytest_name)) > 0;
  };
  for (Process child{getpid()}; child.id > 1 && (pytest_name.empty() || is_within_pytest(child));
       child = child.parent()) {
    if (std::string name = name_from_runner(child.parent(), child); !name.empty()) return name;
  }
  // pytest adds the phase, as in " (call)".
  return pytest_name.substr(0, pytest_name.rfind(" ("));
}

}  // namespace strictmpi::monitor

// The Launcher for PMIx. libpmix is loaded at run time, so only a job that such a launcher has started needs it.

#if STRICTMPI_HAS_PMIX

#include <absl/strings/str_cat.h>
#include <pmix.h>

#include "runtime/base/leak_sanitizer.h"
#include "runtime/base/own_threads.h"
#include "runtime/base/shared_library.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi {
namespace {

class PmixLauncher : public Launcher {
 public:
  PmixLauncher() {
    const StartingOwnThreads own_threads;
    const ScopedLeakCheckDisabler ignore_leaks;
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Init)(&self_, nullptr, 0), "connect to the launcher");
  }

  int size() override { return static_cast<int>(value_of(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE)->data.uint32); }

  int appnum() override {
    const Value value = find(self_.rank, PMIX_APPNUM);
    return value ? static_cast<int>(value->data.uint32) : 0;
  }

  void put(const std::string& key, const std::string& text) override {
    pmix_value_t value{};
    value.type = PMIX_STRING;
    value.data.string = const_cast<char*>(text.c_str());
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Put)(PMIX_GLOBAL, key.c_str(), &value), "keep a value");
  }

  void fence() override {
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Commit)(), "publish values");
    pmix_info_t collect{};
    std::strcpy(collect.key, PMIX_COLLECT_DATA);  // NOLINT(clang-analyzer-security.insecureAPI.strcpy): a constant
    collect.value.type = PMIX_BOOL;
    collect.value.data.flag = true;
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Fence)(nullptr, 0, &collect, 1), "wait for the other ranks");
  }

  std::string get(int rank, const std::string& key) override { return value_of(rank, key.c_str())->data.string; }

  void finalize() override {
    // Other ranks may still be asking this rank's server for values.
    fence();
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Finalize)(nullptr, 0), "disconnect");
  }

  void abort(int status) {
    check(STRICTMPI_FUNCTION_OF(pmix_, PMIx_Abort)(status, "a host is lost", nullptr, 0), "end the job");
  }

 private:
  // Only numbers and strings are asked for.
  struct FreeValue {
    void operator()(pmix_value_t* value) const {
      if (value->type == PMIX_STRING) std::free(value->data.string);
      std::free(value);
    }
  };
  using Value = std::unique_ptr<pmix_value_t, FreeValue>;

  void check(pmix_status_t status, const char* doing) const {
    if (status == PMIX_SUCCESS) return;
    throw std::runtime_error(
        absl::StrCat("PMIx cannot ", doing, ": ", STRICTMPI_FUNCTION_OF(pmix_, PMIx_Error_string)(status)));
  }

  Value find(pmix_rank_t rank, const char* key) const {
    pmix_proc_t process = self_;
    process.rank = rank;
    pmix_value_t* value = nullptr;
    const pmix_status_t status = STRICTMPI_FUNCTION_OF(pmix_, PMIx_Get)(&process, key, nullptr, 0, &value);
    return Value(status == PMIX_SUCCESS ? value : nullptr);
  }

  Value value_of(pmix_rank_t rank, const char* key) const {
    Value value = find(rank, key);
    if (!value) throw std::runtime_error(absl::StrCat("PMIx has no value for ", key));
    return value;
  }

  const SharedLibrary pmix_{"libpmix.so.2", "this launcher needs PMIx (on Debian, libpmix2)"};
  pmix_proc_t self_{};
};

}  // namespace

std::unique_ptr<Launcher> connect_by_pmix() {
  return std::make_unique<PmixLauncher>();
}

void abort_by_pmix(int status) {
  PmixLauncher().abort(status);
}

}  // namespace strictmpi

#endif

// Thread-local objects that have destructors. A `thread_local` with a destructor takes the loader's lock on first use.
// That must not happen under the library's lock, which dlopen and dlclose can wait for, so pthread keys are used
// instead.
#pragma once

#include <pthread.h>

#include "runtime/base/no_destructor.h"

namespace strictmpi {

// Holds a T for each thread that calls get(), and destroys it when that thread ends.
template <class T>
class PerThread {
 public:
  static T& get() {
    const pthread_key_t key = singleton<PerThread>().key_;
    auto* own = static_cast<T*>(pthread_getspecific(key));
    if (own == nullptr) {
      own = new T();
      pthread_setspecific(key, own);
    }
    return *own;
  }

  PerThread() {
    pthread_key_create(&key_, [](void* own) { delete static_cast<T*>(own); });
  }

 private:
  pthread_key_t key_{};
};

}  // namespace strictmpi

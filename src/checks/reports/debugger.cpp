#include "checks/reports/debugger.h"

#include <sys/prctl.h>

#include <csignal>
#include <initializer_list>

namespace strictmpi::checks {

void allow_debugger_attach() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

// A wait for an empty set of signals returns only when interrupted, which happens when a debugger stops the process.
void await_debugger() {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigdelset(&blocked, ending);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  sigset_t none;
  sigemptyset(&none);
  sigwaitinfo(&none, nullptr);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

}  // namespace strictmpi::checks

#pragma once

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace tensorpeek {

/// Starts a thread with all signals blocked, because a debugger expects them on its own threads.
/// The result is not joinable if the system refuses another thread.
template <class Work>
std::thread start_quiet_thread(Work work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread;
  try {
    thread = std::thread(std::move(work));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller finds out
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace tensorpeek

#include "plugin/agent/debugger.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <set>

#include "plugin/agent/held.h"
#include "plugin/agent/system.h"

#pragma GCC visibility push(default)
extern "C" {

constinit tensorpeek::Mailbox tensorpeek_mailbox;

// The compiler must assume that memory changes here, as the debugger may write to it.
[[gnu::noinline]] void tensorpeek_stop() { asm volatile("nop" ::: "memory"); }

}  // extern "C"
#pragma GCC visibility pop

namespace tensorpeek::agent {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> is_abandoned = false, can_see_debugger = false;
std::atomic<Clock::time_point> next_look;

struct Said {
  std::mutex mutex;
  std::set<std::string, std::less<>> keys;

  bool is_first(std::string_view key) {
    const std::scoped_lock lock(mutex);
    return !keys.contains(key) && keys.emplace(key).second;
  }
};

void note(const std::string& sentence) {
  const Items<char> text(sentence);
  ask(Question::note, &text);
}

}  // namespace

Mailbox& mailbox() { return tensorpeek_mailbox; }

void on_attach() {
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(nullptr, nullptr, [] { is_abandoned = true; });
    std::atexit([] {
      if (!is_wanted()) return;
      report_held_at_exit();
      ask(Question::exit, nullptr);
    });
  });
  is_abandoned = false;
  can_see_debugger = is_being_debugged();
}

bool is_still_wanted() { return !is_abandoned && mailbox().settings.is_active(); }

bool is_wanted() {
  if (!is_still_wanted()) return false;
  // A debugger that detaches or dies says nothing, so the agent looks for it now and then.
  if (const auto now = Clock::now(); can_see_debugger && now > next_look.load()) {
    next_look = now + std::chrono::milliseconds(100);
    if (!is_being_debugged()) is_abandoned = true;
  }
  return !is_abandoned;
}

void ask(Question question, const void* subject) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  mailbox().question = question;
  mailbox().subject = reinterpret_cast<uint64_t>(subject);
  tensorpeek_stop();
  mailbox().question = Question::none;
}

void note_once(const std::string& sentence) {
  if (lasting<Said>().is_first(sentence)) note(sentence);
}

void count(uint64_t AgentCounts::* counter) {
  __atomic_add_fetch(&(mailbox().counts.*counter), 1, __ATOMIC_RELAXED);
}

void count_unchecked(std::string_view name, std::string_view reason) {
  count(&AgentCounts::unchecked);
  if (!lasting<Said>().is_first(reason)) return;
  note(std::string("cannot check ")
           .append(name)
           .append(": ")
           .append(reason)
           .append(". Others like it are only counted"));
}

}  // namespace tensorpeek::agent

#include "plugin/target/memory/pipeline.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "plugin/target/memory/quiet_thread.h"
#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

constexpr int64_t fewest_shared_steps = 4;

class Pipeline {
 public:
  Pipeline(int64_t steps, const Stage& load, const Stage& use)
      : steps_(steps), load_(load), use_(use) {}

  void run(Worker worker) {
    for (int64_t step = 0; should_continue(worker) && (step = next_step_++) < steps_; ++turn_) {
      try {
        const Result<void> loaded = load_(worker, step);
        await_turn(step);
        if (!ended_) outcome_ = loaded ? use_(worker, step) : loaded;
      } catch (...) {
        await_turn(step);
        if (!ended_) exception_ = std::current_exception();
      }
      ended_ = !outcome_ || exception_;
    }
  }

  Result<void> outcome() const {
    if (exception_) std::rethrow_exception(exception_);
    return outcome_;
  }

 private:
  // Many long waits mean that the cores are busy, or that loading is not where the time goes.
  bool should_continue(Worker worker) const {
    return !ended_ && (worker == main_worker || long_waits_ < 3 + (turn_ / 256));
  }

  // This spins first, as a turn usually comes sooner than a sleeping thread could be woken.
  void await_turn(int64_t step) {
    using namespace std::chrono;
    const auto spin_until = steady_clock::now() + 1ms;
    while (steady_clock::now() < spin_until) {
      if (turn_ == step) return;
    }
    ++long_waits_;
    while (turn_ != step) std::this_thread::sleep_for(50us);
  }

  int64_t steps_;
  const Stage &load_, &use_;
  std::atomic<int64_t> next_step_ = 0, turn_ = 0, long_waits_ = 0;
  std::atomic<bool> ended_ = false;
  // Only the worker whose turn it is may touch these.
  Result<void> outcome_;
  std::exception_ptr exception_;
};

}  // namespace

Result<void> run_pipeline(int64_t steps, bool may_share, const Stage& load, const Stage& use) {
  Pipeline pipeline(steps, load, use);
  const bool shared = may_share && steps >= fewest_shared_steps && usable_cores() > 1;
  std::thread second =
      shared ? start_quiet_thread([&] { pipeline.run(main_worker + 1); }) : std::thread();
  pipeline.run(main_worker);
  if (second.joinable()) second.join();
  return pipeline.outcome();
}

}  // namespace tensorpeek

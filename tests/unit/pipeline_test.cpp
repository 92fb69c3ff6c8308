#include "plugin/target/memory/pipeline.h"

#include <array>
#include <numeric>
#include <thread>

#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

PROPERTY(Pipeline, UsesEachLoadInOrderUntilTheFirstFailure) {
  const int64_t steps = pick(0, 200);
  const int64_t bad_step = pick(0, 300);
  const bool fails_in_load = pick(0, 1) == 0;
  const bool throws = pick(0, 1) == 0;
  const auto check = [&](bool is_load, int64_t step) -> Result<void> {
    if (step % 16 == 0) std::this_thread::yield();
    if (is_load != fails_in_load || step < bad_step) return {};
    if (throws) throw std::runtime_error(std::to_string(step));
    return fail("{}", step);
  };

  std::array<int64_t, max_workers> loaded{};
  std::vector<int64_t> used;
  const auto load = [&](Worker worker, int64_t step) {
    return check(true, loaded.at(worker) = step);
  };
  const auto use = [&](Worker worker, int64_t step) {
    return check(false, step).map([&] { used.push_back(loaded.at(worker)); });
  };
  std::string failure;
  try {
    if (const auto outcome = run_pipeline(steps, true, load, use); !outcome)
      failure = outcome.error().message;
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }

  std::vector<int64_t> expected(std::min(steps, bad_step));
  std::iota(expected.begin(), expected.end(), 0);
  RC_ASSERT(used == expected);
  RC_ASSERT(failure == (bad_step < steps ? std::to_string(bad_step) : ""));
}

}  // namespace
}  // namespace tensorpeek

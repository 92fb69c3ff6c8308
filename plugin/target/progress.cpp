#include "plugin/target/progress.h"

#include "formatter/base/guard.h"

namespace tensorpeek {

using namespace std::chrono_literals;

Progress::~Progress() {
  std::ignore = guarded([&]() -> Result<void> {
    if (on_screen_) console_.announce("\r\x1b[K");
    return {};
  });
}

Result<void> Progress::reach(int64_t done) {
  const auto now = Clock::now();
  if (now - polled_ < 20ms || done >= total_) return {};
  polled_ = now;
  const auto percent = static_cast<int>(100.0 * done / total_);
  if (console_.is_interrupted())
    return fail(Error::Kind::interrupted, "interrupted at {}%", percent);
  if (now - start_ < next_report_) return {};

  // On a terminal, each report overwrites the last. Elsewhere they pile up, so the interval
  // doubles.
  on_screen_ = console_.has_terminal();
  next_report_ = on_screen_ ? now - start_ + 250ms : 2 * (now - start_);
  const std::string text = fmt::format("tensorpeek: {}% done (Ctrl-C stops)", percent);
  console_.announce(on_screen_ ? '\r' + text : text + '\n');
  return {};
}

}  // namespace tensorpeek

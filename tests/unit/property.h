#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

/// A property test. It is seeded, unless RC_PARAMS says otherwise.
#define PROPERTY(suite, name)                                 \
  void suite##_##name();                                      \
  TEST(suite, name) {                                         \
    setenv("RC_PARAMS", "seed=1 max_success=400", 0);         \
    EXPECT_TRUE(rc::check(#suite "." #name, suite##_##name)); \
  }                                                           \
  void suite##_##name()

/// From `low` to `high`, both included.
inline int64_t pick(int64_t low, int64_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

# Tests of different things may use the same private names.
set(CMAKE_UNITY_BUILD OFF)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE tensorpeek_core GTest::gmock GTest::gtest_main rapidcheck)
# Most of the time that these take is in compiling them.
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h> <rapidcheck.h> <fmt/format.h>)
add_test(NAME unit_tests COMMAND unit_tests)

# Every build describes the fuzzer, for clang-tidy, but only the sanitized one can link it.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzzer PRIVATE tensorpeek_core -fsanitize=fuzzer)
target_compile_definitions(fuzzer PRIVATE OWN_TYPES="${PROJECT_SOURCE_DIR}/docs/own-types.toml")

if(NOT TENSORPEEK_SANITIZE)
  # The code that runs on two threads is compiled again, and takes the place of the library's.
  file(GLOB_RECURSE tensor_layer CONFIGURE_DEPENDS ../plugin/tensor/*.cpp)
  add_library(threaded_code OBJECT EXCLUDE_FROM_ALL ${tensor_layer} ../plugin/target/memory/pipeline.cpp)
  set_target_properties(threaded_code PROPERTIES UNITY_BUILD $CACHE{CMAKE_UNITY_BUILD})
  target_compile_options(threaded_code PUBLIC -fsanitize=thread -O0 -g1)
  target_link_libraries(threaded_code PUBLIC tensorpeek_core)
  add_executable(thread_tests EXCLUDE_FROM_ALL unit/pipeline_test.cpp unit/sources_test.cpp unit/walk_test.cpp)
  target_link_libraries(thread_tests PRIVATE threaded_code GTest::gtest_main rapidcheck)
  target_link_options(thread_tests PRIVATE -fsanitize=thread -Wl,--allow-multiple-definition)
  add_test(NAME thread_tests COMMAND thread_tests)

  add_executable(format_cases unit/format_cases.cpp)
  target_link_libraries(format_cases PRIVATE tensorpeek_core nlohmann_json::nlohmann_json)
  target_compile_options(format_cases PRIVATE -O0)
endif()

cmake_minimum_required(VERSION 3.22)
project(tensorpeek VERSION 0.2.0 DESCRIPTION "Shows tensors in LLDB and GDB" LANGUAGES NONE)

option(TENSORPEEK_LLDB "Build the LLDB plugin" ON)
include(CMakeDependentOption)  # GDB does not run on Apple silicon.
cmake_dependent_option(TENSORPEEK_GDB "Build the GDB module" ON "NOT APPLE" OFF)
option(TENSORPEEK_SANITIZE "Build with ASan, UBSan and libFuzzer, for tests; needs Clang" OFF)
option(TENSORPEEK_PORTABLE "Compile fmt in, for a build that is copied to other machines" ${SKBUILD})
option(BUILD_TESTING "Build the unit tests" OFF)

# Each folder is compiled as one file, which takes a third of the time. So two files of one folder
# cannot have private names in common.
option(CMAKE_UNITY_BUILD "Compile each library as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/dependencies.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# With a section for each function, the agent links only those of the core that it uses.
add_compile_options(-ffunction-sections -fdata-sections)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(TENSORPEEK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS -O1 -gline-tables-only -Wno-pass-failed)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/layers.cmake)
add_custom_target(check_layers ALL COMMENT "Checking the layers"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
add_subdirectory(formatter)
add_subdirectory(plugin)
if(MANYLINUX_LIBRARIES)
  include(cmake/agent_runtime.cmake)
endif()
add_subdirectory(scripts)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

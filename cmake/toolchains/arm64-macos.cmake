# Cross-compiles for macOS on Apple silicon, to check that the code builds there. Set ZIG to the `zig`
# of PyPI's ziglang, which has Apple's headers, and LD64 to LLVM's ld64.lld. A Mac needs none of this.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG LD64)
# If CMake linked its trial programs, Zig would first compile a libc++ for them.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_CXX_COMPILER_ID_FLAGS_ALWAYS -c)
set(CMAKE_INSTALL_NAME_TOOL /bin/false)  # CMake insists on one, which only shared libraries need.
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/arm64-macos-rules.cmake)

set(CMAKE_CXX_COMPILER ${ZIG} c++ -target aarch64-macos.14.0)
# Zig adds debug information and UBSan unless it is told not to.
set(CMAKE_CXX_FLAGS_INIT "-g0 -fno-sanitize=undefined")
# With modules, Apple's <math.h> asks <float.h> for NAN in a way that this libc++ does not pass on.
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-cxx-modules")
# The plugin uses the system's libc++, so the headers must refuse whatever that lacks in macOS 14.
string(APPEND CMAKE_CXX_FLAGS_INIT " -Wno-macro-redefined -D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=1")

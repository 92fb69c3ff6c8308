# Builds for 64-bit Arm with Debian's g++-aarch64-linux-gnu. CMAKE_SYSROOT is a directory that holds
# the arm64 versions of the build's packages:
#
#   cmake -B build/arm --toolchain cmake/toolchains/aarch64-linux.cmake -DCMAKE_SYSROOT=DIRECTORY

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# CMake would otherwise look for the headers of the Python that runs on this machine.
file(GLOB Python3_INCLUDE_DIR ${CMAKE_SYSROOT}/usr/include/python3.*)

# The toolchain of scripts/package. What it builds needs only the glibc 2.28 and libstdc++ 8 of RHEL 8.
#   MANYLINUX_PROCESSOR  x86_64 or aarch64
#   MANYLINUX_TOOLS      a conda prefix with the compiler, its sysroot, Python and the header libraries
#   MANYLINUX_LIBRARIES  one with zlib, libpng and GCC 8's libstdc++, for that processor
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MANYLINUX_PROCESSOR MANYLINUX_TOOLS MANYLINUX_LIBRARIES)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${MANYLINUX_PROCESSOR})
set(CMAKE_CXX_COMPILER ${MANYLINUX_TOOLS}/bin/${MANYLINUX_PROCESSOR}-conda-linux-gnu-g++)
set(CMAKE_PREFIX_PATH ${MANYLINUX_LIBRARIES} ${MANYLINUX_TOOLS})
set(Python3_EXECUTABLE ${MANYLINUX_TOOLS}/bin/python3)
set(TENSORPEEK_PORTABLE ON CACHE BOOL "")
set(PNG_LIBRARY ${MANYLINUX_LIBRARIES}/lib/libpng16.a CACHE FILEPATH "")

# No file may name this machine's folders, and conda's own specs would add one to the RPATH.
set(CMAKE_SKIP_RPATH ON)
# Each module has a private copy of what it uses of libstdc++. For the agent, see agent_runtime.cmake.
set(CMAKE_MODULE_LINKER_FLAGS_INIT "-specs=builtin.specs -static-libstdc++ -s -Wl,--gc-sections")
# Before 2.34, glibc has dladdr in a library of its own.
set(CMAKE_CXX_STANDARD_LIBRARIES -ldl)

# dpkg-shlibdeps would describe the builder's system.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libstdc++6 (>= 8), zlib1g, python3 (>= 3.8)")
string(REPLACE x86_64 amd64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${MANYLINUX_PROCESSOR})
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CPACK_DEBIAN_PACKAGE_ARCHITECTURE})

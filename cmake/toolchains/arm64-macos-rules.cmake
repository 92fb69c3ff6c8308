# Replaces CMake's rules for Darwin, for arm64-macos.cmake.
set(CMAKE_CXX_ARCHIVE_CREATE "\"${ZIG}\" ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# Zig's list of libSystem's symbols names a variant of arm64 that LLVM 19 does not know.
get_filename_component(zig_directory ${ZIG} DIRECTORY)
file(READ ${zig_directory}/lib/libc/darwin/libSystem.tbd stub)
string(REPLACE arm64e.x1 arm64 stub "${stub}")
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/libSystem.tbd CONTENT "${stub}" @ONLY)

# Zig's own linker cannot make a bundle, and ignores the list of exports.
set(CMAKE_CXX_CREATE_SHARED_MODULE
  "\"${ZIG}\" clang -target arm64-apple-macos14.0 -fuse-ld=lld --ld-path=${LD64} -bundle -nostdlib \
<LINK_FLAGS> -o <TARGET> <OBJECTS> <LINK_LIBRARIES> libSystem.tbd")

configure_file(tensorpeek ${PROJECT_BINARY_DIR}/bin/tensorpeek @ONLY)
if(SKBUILD)
  # The command that pip writes for a module runs the environment's own Python, at any path.
  install(FILES ${PROJECT_BINARY_DIR}/bin/tensorpeek DESTINATION ${SKBUILD_PLATLIB_DIR}
    RENAME tensorpeek_launcher.py)
else()
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/tensorpeek DESTINATION bin)
  install(FILES ../LICENSE ../NOTICE DESTINATION share/doc/tensorpeek)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tensorpeek maintainers")
set(CPACK_PACKAGE_DESCRIPTION "\
A native plugin that prints, checks, compares and plots the tensors of
libtorch, Eigen, OpenCV, ggml and other libraries, in a running program or a
core file. Run `tensorpeek enable` to load it in every LLDB and GDB.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, lldb")
if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3 (>= 3.8)")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

# A debugger that runs as root leaves compiled Python beside ours, which dpkg does not know of.
file(CONFIGURE OUTPUT prerm CONTENT [[#!/bin/sh
rm -rf "$DPKG_ROOT"/usr/lib/tensorpeek/__pycache__ "$DPKG_ROOT"/usr/lib/tensorpeek/*/__pycache__
]])
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)

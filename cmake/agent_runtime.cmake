# The agent must share the program's libstdc++, to see its exceptions and its terminate handler, and
# that library may be as old as GCC 8's. So the agent links that one, and takes only what it lacks
# from the compiler's archive. A member of the archive would bring its other functions too, such as
# a second std::set_terminate. In our copy of the archive those are private.
file(GLOB_RECURSE oldest ${MANYLINUX_LIBRARIES}/libstdc++.so.6.0.25)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(OUTPUT newer_libstdc++.a DEPENDS ${oldest} ${archive} VERBATIM
  COMMAND ${CMAKE_NM} --dynamic --without-symbol-versions ${oldest} | sed -n "s/.* T //p" > shared_functions
  COMMAND ${CMAKE_OBJCOPY} --localize-symbols=shared_functions ${archive} newer_libstdc++.a)
add_custom_target(newer_libstdcxx DEPENDS newer_libstdc++.a)
add_dependencies(tensorpeek_agent newer_libstdcxx)
target_link_libraries(tensorpeek_agent PRIVATE ${oldest} ${PROJECT_BINARY_DIR}/newer_libstdc++.a)

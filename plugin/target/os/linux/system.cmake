# Adds this system's sources to the core, and defines export_only.

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(tensorpeek_target PRIVATE ${sources})

# The agent's machine code is copied into the debugged program, so it may refer to nothing else.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/cuda_agent.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O1;-fno-builtin;-fno-exceptions;-fno-jump-tables;-fno-lto;-fno-sanitize=all;-fno-stack-protector;-mgeneral-regs-only")

# Hides every symbol of a module that `pattern` does not match.
function(export_only target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
  target_link_options(${target} PRIVATE -Wl,--version-script=${script})
endfunction()

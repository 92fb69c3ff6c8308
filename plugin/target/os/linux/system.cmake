# The agent's machine code is copied into the debugged program, so it may refer to nothing else.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/cuda_agent.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O1;-fno-builtin;-fno-exceptions;-fno-jump-tables;-fno-lto;-fno-sanitize=all;-fno-stack-protector;-mgeneral-regs-only")

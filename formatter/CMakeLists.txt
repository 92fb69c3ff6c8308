file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorpeek_formatter STATIC ${sources})
target_include_directories(tensorpeek_formatter PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tensorpeek_formatter PUBLIC tl::expected)
if(fmt_VERSION MATCHES "^9\\.")  # see fmt_once.cpp
  target_include_directories(tensorpeek_formatter SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  target_link_libraries(tensorpeek_formatter PUBLIC fmt::fmt-header-only)
endif()
target_link_libraries(tensorpeek_formatter PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(files/png.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${STB_INCLUDE_DIR}")
target_precompile_headers(tensorpeek_formatter PRIVATE error.h <algorithm> <functional> <map> <vector>)

# The loops over whole tensors are vectorised in every kind of build, and use & to avoid branches.
file(GLOB kernels CONFIGURE_DEPENDS numeric/*.cpp)
set_source_files_properties(${kernels} PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math;-fno-math-errno;-Wno-bitwise-instead-of-logical")

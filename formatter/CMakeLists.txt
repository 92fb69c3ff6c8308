add_layer(base)
target_include_directories(tensorpeek_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tensorpeek_base PUBLIC tl::expected
  $<IF:$<BOOL:${TENSORPEEK_PORTABLE}>,fmt::fmt-header-only,fmt::fmt>)
target_precompile_headers(tensorpeek_base PRIVATE base/error.h <algorithm> <chrono> <functional>
  <map> <memory> <optional> <ranges> <set> <span> <unordered_map> <variant> <vector>)

add_layer(array)
# The loops over whole tensors are vectorised in every kind of build, and use & to avoid branches.
file(GLOB kernels CONFIGURE_DEPENDS array/kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-trapping-math;-fno-math-errno;-Wno-bitwise-instead-of-logical")

add_layer(styles)
add_layer(pictures)

add_layer(files)
target_include_directories(tensorpeek_files SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(tensorpeek_files PRIVATE nlohmann_json::nlohmann_json)

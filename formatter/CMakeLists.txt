add_layer(base cold)
target_include_directories(tensorpeek_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tensorpeek_base PUBLIC tl::expected
  $<IF:$<BOOL:${TENSORPEEK_PORTABLE}>,fmt::fmt-header-only,fmt::fmt>)
target_link_libraries(tensorpeek_base PRIVATE nlohmann_json::nlohmann_json)

add_layer(array hot)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Here the compiler could fuse a multiplication with an addition in any code, and so round otherwise
  # than NumPy does. GCC would also note a change of ABI in its version 10.
  target_compile_options(tensorpeek_array PUBLIC -ffp-contract=off -Wno-psabi)
endif()
add_layer(trace hot)
# A fused multiply-add would make the figures depend on the processor.
target_compile_options(tensorpeek_trace PRIVATE -ffp-contract=off)
add_layer(algebra hot)
target_include_directories(tensorpeek_algebra SYSTEM PRIVATE
  $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(tensorpeek_algebra PRIVATE -Wno-maybe-uninitialized -Wno-unknown-warning-option)
add_layer(styles hot)
add_layer(pictures hot)

add_layer(files hot)
# Both debuggers load zlib themselves, so even a portable build can link the shared library.
target_link_libraries(tensorpeek_files PRIVATE PNG::PNG ZLIB::ZLIB nlohmann_json::nlohmann_json)

add_layer(trace_diff cold)

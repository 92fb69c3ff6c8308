# The folders of the core, lowest first. Each is one library, and may include only the ones before it.
set(layers
  formatter/base
  formatter/array
  formatter/trace
  formatter/algebra
  formatter/styles
  formatter/pictures
  formatter/files
  formatter/trace_diff
  plugin/target
  plugin/runtime
  plugin/tensor
  plugin/libraries
  plugin/operators
  plugin/expressions
  plugin/views
  plugin/commands)

# Most code waits on the debugger or on cold caches, so it is compiled for size, which is also much
# quicker. The loops over elements are optimised and vectorised in every kind of build.
set(cold_options $<$<CONFIG:Release>:-Os>)
set(TENSORPEEK_HOT_LEVEL 3 CACHE STRING "How far to optimise the loops over elements")
set(hot_options -O${TENSORPEEK_HOT_LEVEL} -fopenmp-simd -fno-trapping-math -fno-math-errno
  -Wno-bitwise-instead-of-logical)

# Compiles a target as hot or cold code. The first of each kind precompiles headers for the rest.
function(compile_as heat target)
  target_compile_options(${target} PRIVATE ${${heat}_options})
  get_property(first GLOBAL PROPERTY first_${heat}_target)
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
  else()
    set_property(GLOBAL PROPERTY first_${heat}_target ${target})
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/formatter/base/error.h
      <algorithm> <chrono> <cmath> <functional> <map> <memory> <optional> <ranges> <set> <span>
      <unordered_map> <variant> <vector>)
  endif()
endfunction()

# Makes the library tensorpeek_NAME from the folder NAME, and links it to the layer before.
function(add_layer name heat)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/target/os/[^/]+/[^/]+$")  # Each system adds its own.
  add_library(tensorpeek_${name} STATIC ${sources})
  compile_as(${heat} tensorpeek_${name})

  get_property(below GLOBAL PROPERTY top_layer)
  target_link_libraries(tensorpeek_${name} PUBLIC ${below})
  set_property(GLOBAL PROPERTY top_layer tensorpeek_${name})
endfunction()

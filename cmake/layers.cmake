# The folders of the core, lowest first. Each is one library, and may include only the ones before it.
set(layers
  formatter/base
  formatter/array
  formatter/styles
  formatter/pictures
  formatter/files
  plugin/target
  plugin/runtime
  plugin/tensor
  plugin/libraries
  plugin/expressions
  plugin/views
  plugin/commands)

# Makes the library tensorpeek_NAME from the folder NAME, and links it to the layer before.
function(add_layer name)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/target/os/[^/]+/[^/]+$")  # Each system adds its own.
  add_library(tensorpeek_${name} STATIC ${sources})

  get_property(below GLOBAL PROPERTY top_layer)
  set_property(GLOBAL PROPERTY top_layer tensorpeek_${name})
  if(below)
    target_link_libraries(tensorpeek_${name} PUBLIC ${below})
    target_precompile_headers(tensorpeek_${name} REUSE_FROM tensorpeek_base)
  endif()
endfunction()

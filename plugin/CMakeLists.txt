add_layer(target cold)
find_package(Threads REQUIRED)
target_link_libraries(tensorpeek_target PRIVATE Threads::Threads)

# Makes the objects of one folder of target/os.
function(add_system name)
  file(GLOB sources CONFIGURE_DEPENDS target/os/${name}/*.cpp)
  add_library(tensorpeek_${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(tensorpeek_${name} PRIVATE tensorpeek_base)
  compile_as(cold tensorpeek_${name})
  include(target/os/${name}/system.cmake OPTIONAL)
endfunction()

cmake_dependent_option(TENSORPEEK_LINUX "Use what only Linux has: direct reads, CUDA and the agent"
  ON [[CMAKE_SYSTEM_NAME STREQUAL "Linux"]] OFF)
add_system(portable)
if(TENSORPEEK_LINUX)
  add_system(linux)
  target_sources(tensorpeek_target PRIVATE $<TARGET_OBJECTS:tensorpeek_linux>)
else()
  target_sources(tensorpeek_target PRIVATE $<TARGET_OBJECTS:tensorpeek_portable>)
endif()

add_layer(runtime cold)
add_layer(tensor hot)

add_layer(libraries cold)
# toml++ is used as headers alone. The package's own CMake target would link its shared library.
target_include_directories(tensorpeek_libraries SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
# This file configures toml++ with macros.
set_source_files_properties(libraries/defined/definition_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_layer(operators cold)
add_layer(expressions cold)
add_layer(views cold)
add_layer(commands cold)
add_library(tensorpeek_core ALIAS tensorpeek_commands)

# The build directory is laid out as the installed tree, so that either can be loaded.
function(ship_files destination)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${destination})
endfunction()

include(${PROJECT_SOURCE_DIR}/cmake/exports.cmake)

# Nothing but `exports` may clash with the debugger's own symbols.
function(ship_module target destination exports)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  export_only(${target} ${exports})
  install(TARGETS ${target} LIBRARY DESTINATION ${destination})
endfunction()

# Ships the module `name`, made of the core and the objects of a host. For tests, the target
# portable_modules links it again with the portable system, whose objects displace the core's own.
add_custom_target(portable_modules)
function(ship_host name host file destination exports)
  add_library(${name} MODULE)
  ship_module(${name} ${destination} ${exports})

  set(twin ${name}_portable)
  add_library(${twin} MODULE EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tensorpeek_portable>)
  set_target_properties(${twin} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable_modules/${destination})
  export_only(${twin} ${exports})
  add_dependencies(portable_modules ${twin})

  foreach(module ${name} ${twin})
    set_target_properties(${module} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX .so)
    target_link_libraries(${module} PRIVATE ${host})
  endforeach()
endfunction()

# The agent is loaded into the debugged program, so it may need no library but those of C and C++.
# It is linked with the archives themselves, which leaves out what their targets depend on.
if(TENSORPEEK_LINUX AND NOT TENSORPEEK_SANITIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS agent/*.cpp)
  add_library(tensorpeek_agent MODULE ${sources})
  target_include_directories(tensorpeek_agent PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(tensorpeek_agent PRIVATE -O2)
  add_dependencies(tensorpeek_agent tensorpeek_trace)
  target_link_libraries(tensorpeek_agent PRIVATE $<TARGET_FILE:tensorpeek_trace>
    $<TARGET_FILE:tensorpeek_array> tl::expected Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(tensorpeek_agent PRIVATE -Wl,--gc-sections,--no-undefined)
  ship_module(tensorpeek_agent lib/tensorpeek tensorpeek_*)
else()
  add_custom_target(tensorpeek_agent)  # The packages depend on it.
endif()

if(TENSORPEEK_LLDB)
  add_library(tensorpeek MODULE lldb/loader.cpp)
  target_link_libraries(tensorpeek PRIVATE ${CMAKE_DL_LIBS})
  ship_module(tensorpeek lib/tensorpeek _ZN4lldb16PluginInitializeENS_10SBDebuggerE)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS lldb/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/loader.cpp$")
  add_library(lldb_host OBJECT ${sources})
  target_include_directories(lldb_host SYSTEM PRIVATE ${LLDB_INCLUDE_DIR})
  target_link_libraries(lldb_host PUBLIC tensorpeek_core ${CMAKE_DL_LIBS})
  compile_as(cold lldb_host)
  ship_host(tensorpeek_host lldb_host libtensorpeek_host lib/tensorpeek tensorpeek_*)
  ship_files(lib/tensorpeek lldb/tensorpeek_lldb.py python/tensorpeek_script.py)
endif()

if(TENSORPEEK_GDB)
  file(GLOB sources CONFIGURE_DEPENDS gdb/*.cpp)
  add_library(gdb_host OBJECT ${sources})
  target_compile_definitions(gdb_host PRIVATE Py_LIMITED_API=0x03080000)
  target_link_libraries(gdb_host PUBLIC tensorpeek_core Python3::Module)
  target_compile_options(gdb_host PRIVATE ${cold_options})
  ship_host(tensorpeek_gdb gdb_host core.abi3 lib/tensorpeek/tensorpeek_host PyInit_core)
  file(GLOB package CONFIGURE_DEPENDS gdb/tensorpeek_host/*.py)
  ship_files(lib/tensorpeek/tensorpeek_host ${package} python/tensorpeek_script.py)
  ship_files(share/tensorpeek gdb/tensorpeek_gdb.py)
endif()

add_subdirectory(vscode)

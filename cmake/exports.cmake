# Hides every symbol of a module that `pattern` does not match. What the module leaves undefined is
# found in the debugger when it is loaded.
function(export_only target pattern)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  if(APPLE)
    # Mach-O puts an underscore before each name.
    file(CONFIGURE OUTPUT ${list} CONTENT "_${pattern}\n")
    target_link_options(${target} PRIVATE
      -Wl,-exported_symbols_list,${list} -Wl,-undefined,dynamic_lookup)
  else()
    file(CONFIGURE OUTPUT ${list} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE -Wl,--version-script=${list})
  endif()
endfunction()

# The viewer is one page, which the extension shows and `tensor save` writes. Its scripts are joined
# in this order, and share one scope.
set(scripts backend colours scene camera rulers cells line points legend pane controls app)
set(viewer ${CMAKE_CURRENT_SOURCE_DIR}/viewer)
list(TRANSFORM scripts REPLACE "(.+)" "${viewer}/\\1.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts} ${viewer}/style.css)
file(READ ${viewer}/style.css style)
set(script "")
foreach(file ${scripts})
  file(READ ${file} text)
  string(APPEND script "${text}")
endforeach()

set(staging ${CMAKE_CURRENT_BINARY_DIR}/package)
configure_file(viewer/page.html ${staging}/extension/viewer.html @ONLY)
file(READ ${staging}/extension/viewer.html page)
configure_file(viewer_page.cpp.in viewer_page.cpp @ONLY)
add_library(tensorpeek_viewer STATIC ${CMAKE_CURRENT_BINARY_DIR}/viewer_page.cpp)
target_link_libraries(tensorpeek_commands PRIVATE tensorpeek_viewer)

# A .vsix is a zip archive of a manifest and the folder `extension`, which here has the plugin too.
if(TARGET tensorpeek_host AND (TARGET tensorpeek_gdb OR APPLE))
  string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
  string(REPLACE x86_64 x64 processor ${CMAKE_SYSTEM_PROCESSOR})
  string(REPLACE aarch64 arm64 processor ${processor})
  configure_file(manifest.xml ${staging}/extension.vsixmanifest @ONLY)
  configure_file(content_types.xml "${staging}/[Content_Types].xml" COPYONLY)
  configure_file(package.json ${staging}/extension/package.json @ONLY)
  file(GLOB files CONFIGURE_DEPENDS *.js README.md ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)  # Only GDB has files there.
  add_custom_target(vsix
    COMMAND ${CMAKE_COMMAND} -E copy ${files} extension
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/lib extension/lib
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/share extension/share
    COMMAND ${CMAKE_COMMAND} -E rm -rf extension/lib/tensorpeek/__pycache__
            extension/lib/tensorpeek/tensorpeek_host/__pycache__
    COMMAND ${CMAKE_COMMAND} -E tar cf ${PROJECT_BINARY_DIR}/tensorpeek.vsix --format=zip
            extension extension.vsixmanifest [Content_Types].xml
    WORKING_DIRECTORY ${staging} COMMENT "Packing tensorpeek.vsix" VERBATIM)
  add_dependencies(vsix tensorpeek tensorpeek_host tensorpeek_agent)
  if(TARGET tensorpeek_gdb)
    add_dependencies(vsix tensorpeek_gdb)
  endif()
endif()

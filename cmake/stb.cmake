# Homebrew has no stb, so a build for macOS downloads the one header that it needs: version 1.16 of
# stb_image_write.h, as in Debian.
set(TENSORPEEK_STB_URL
  https://raw.githubusercontent.com/nothings/stb/1ee679ca2ef753a528db5ba6801e1067b40481b8/stb_image_write.h
  CACHE STRING "Where a build for macOS gets stb_image_write.h")

function(download_stb directory)
  set(header ${directory}/stb_image_write.h)
  file(DOWNLOAD ${TENSORPEEK_STB_URL} ${header} TLS_VERIFY ON INACTIVITY_TIMEOUT 60 STATUS status)
  file(SHA256 ${header} hash)
  if(NOT hash STREQUAL cbd5f0ad7a9cf4468affb36354a1d2338034f2c12473cf1a8e32053cb6914a05)
    list(GET status 1 reason)
    string(REPLACE [["No error"]] "another file" reason "${reason}")
    message(FATAL_ERROR "Expected stb_image_write.h 1.16 at ${TENSORPEEK_STB_URL}, and got ${reason}: "
                        "set STB_INCLUDE_DIR to a folder that has that header.")
  endif()
  set(STB_INCLUDE_DIR ${directory} CACHE PATH "The folder of stb_image_write.h" FORCE)
endfunction()

if(APPLE AND NOT STB_INCLUDE_DIR)
  download_stb(${CMAKE_BINARY_DIR}/stb)
endif()

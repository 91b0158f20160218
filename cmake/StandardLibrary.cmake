# Finds CPython 3.11's pure-Python standard library and copies it into the build tree.
#
# Sets IMUGI_STDLIB_SOURCE (the original, never written to) and IMUGI_LIBRARY_DIR (Imugi's copy).

set(IMUGI_STDLIB "" CACHE PATH "A Python 3.11 standard library (the folder that holds os.py); found when empty")
option(IMUGI_STDLIB_DOWNLOAD "Download the standard library even if one is installed" OFF)
set(IMUGI_STDLIB_URL "https://www.python.org/ftp/python/3.11.15/Python-3.11.15.tar.xz"
  CACHE STRING "URL or path of the source release that supplies the library when none is installed")
set(IMUGI_STDLIB_SHA256 "272179ddd9a2e41a0fc8e42e33dfbdca0b3711aa5abf372d3f2d51543d09b625"
  CACHE STRING "SHA-256 of IMUGI_STDLIB_URL")

# The bytecode magic number identifies the version, whatever the folder is called. Debian splits the library in two
# packages, and json is in the second.
function(imugi_is_standard_library folder result)
  set(${result} FALSE PARENT_SCOPE)
  if(EXISTS "${folder}/importlib/_bootstrap_external.py" AND EXISTS "${folder}/json/__init__.py")
    file(STRINGS "${folder}/importlib/_bootstrap_external.py" magic REGEX "^MAGIC_NUMBER = \\(3495\\)")
    if(magic)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(imugi_find_installed_standard_library result)
  file(GLOB managed
    "$ENV{PYENV_ROOT}/versions/3.11*/lib/python3.11"
    "$ENV{HOME}/.pyenv/versions/3.11*/lib/python3.11"
    "$ENV{HOME}/.local/share/uv/python/cpython-3.11*/lib/python3.11")
  foreach(folder /usr/lib/python3.11 /usr/lib64/python3.11 /usr/local/lib/python3.11
          "$ENV{CONDA_PREFIX}/lib/python3.11" ${managed})
    imugi_is_standard_library("${folder}" found)
    if(found)
      set(${result} "${folder}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(imugi_download_standard_library result)
  message(STATUS "Fetching the standard library from ${IMUGI_STDLIB_URL} (-DIMUGI_STDLIB= names a local one)")
  if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
  endif()
  include(FetchContent)
  FetchContent_Declare(cpython URL "${IMUGI_STDLIB_URL}" URL_HASH SHA256=${IMUGI_STDLIB_SHA256})
  FetchContent_MakeAvailable(cpython)
  set(${result} "${cpython_SOURCE_DIR}/Lib" PARENT_SCOPE)
endfunction()

set(IMUGI_STDLIB_SOURCE "${IMUGI_STDLIB}")
if(NOT IMUGI_STDLIB_SOURCE AND NOT IMUGI_STDLIB_DOWNLOAD)
  imugi_find_installed_standard_library(IMUGI_STDLIB_SOURCE)
endif()
if(NOT IMUGI_STDLIB_SOURCE)
  imugi_download_standard_library(IMUGI_STDLIB_SOURCE)
endif()
imugi_is_standard_library("${IMUGI_STDLIB_SOURCE}" IMUGI_STDLIB_IS_VALID)
if(NOT IMUGI_STDLIB_IS_VALID)
  message(FATAL_ERROR "${IMUGI_STDLIB_SOURCE} is not a whole Python 3.11 standard library. "
    "Set -DIMUGI_STDLIB= to the folder that holds its os.py, or leave it empty to have one found.")
endif()
message(STATUS "Standard library: ${IMUGI_STDLIB_SOURCE}")

set(IMUGI_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/imugi3.11)
set(IMUGI_LIBRARY_STAMP ${PROJECT_BINARY_DIR}/library-copied.stamp)
file(GLOB_RECURSE IMUGI_OWN_MODULES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*)
list(FILTER IMUGI_OWN_MODULES EXCLUDE REGEX "/__pycache__/")

# The manifest changes when the library's origin or the set of our modules does; the copy then starts afresh.
set(IMUGI_LIBRARY_MANIFEST ${PROJECT_BINARY_DIR}/library-manifest.txt)
file(CONFIGURE OUTPUT ${IMUGI_LIBRARY_MANIFEST} CONTENT "${IMUGI_STDLIB_SOURCE}\n${IMUGI_OWN_MODULES}\n" @ONLY)

add_custom_command(OUTPUT ${IMUGI_LIBRARY_STAMP}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${IMUGI_STDLIB_SOURCE} -DOVERLAY=${PROJECT_SOURCE_DIR}/lib
    -DDESTINATION=${IMUGI_LIBRARY_DIR} -DMANIFEST=${IMUGI_LIBRARY_MANIFEST} -DSTAMP=${IMUGI_LIBRARY_STAMP}
    -P ${PROJECT_SOURCE_DIR}/cmake/CopyLibrary.cmake
  DEPENDS ${IMUGI_LIBRARY_MANIFEST} ${IMUGI_OWN_MODULES} ${PROJECT_SOURCE_DIR}/cmake/CopyLibrary.cmake
  COMMENT "Copying the standard library" VERBATIM)
add_custom_target(imugi_library ALL DEPENDS ${IMUGI_LIBRARY_STAMP})

# Adds the target `imugi_precompile`, which writes the library's .pyc files with the freshly built binary.
function(imugi_precompile_standard_library)
  add_dependencies(imugi_cli imugi_library)
  set(stamp ${PROJECT_BINARY_DIR}/library-precompiled.stamp)
  add_custom_command(OUTPUT ${stamp}
    COMMAND imugi_cli -m compileall -q -f -x "/imugi3[.]11/.*/tests?/" ${IMUGI_LIBRARY_DIR}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS imugi_cli ${IMUGI_LIBRARY_STAMP}
    COMMENT "Precompiling the standard library" VERBATIM)
  if(CMAKE_BUILD_TYPE STREQUAL "Dev")
    add_custom_target(imugi_precompile DEPENDS ${stamp})
  else()
    add_custom_target(imugi_precompile ALL DEPENDS ${stamp})
  endif()
endfunction()

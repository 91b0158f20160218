# Runs at installation, with `imugi` naming the built program.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
set(libraries "$ENV{DESTDIR}${prefix}/lib")

# Caches that are never compared with their source stay valid however the tree is copied.
message(STATUS "Precompiling: ${libraries}/imugi3.11")
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${imugi}" -I -m compileall -q -f --invalidation-mode unchecked-hash -x "/imugi3[.]11/.*/tests?/"
    -d lib/imugi3.11 "${libraries}/imugi3.11")

# `sysconfig` and `site` know the library's folder only by CPython's name for it.
if(IS_SYMLINK "${libraries}/python3.11" OR NOT EXISTS "${libraries}/python3.11")
  file(CREATE_LINK imugi3.11 "${libraries}/python3.11" SYMBOLIC)
else()
  message(WARNING "${libraries}/python3.11 exists, so Imugi will share its packages with that Python.")
endif()

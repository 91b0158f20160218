# Profile-guided and link-time optimisation of a Release build, with g++.
#
# With IMUGI_TUNED, a second build in instrumented/ comes first and runs tools/training.py. Its counts then guide the
# compiler. Any edit repeats both builds, so develop with the Dev type.

option(IMUGI_TUNED "Optimise a Release build with a profile, and at link time" OFF)
option(IMUGI_INSTRUMENTED "This is the build that records the profile" OFF)
mark_as_advanced(IMUGI_INSTRUMENTED)

if(IMUGI_TUNED AND NOT (CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"))
  message(STATUS "Only a Release build with g++ is optimised with a profile")
  set(IMUGI_TUNED OFF)
endif()

# Whatever the training reached at all counts as hot: other programs spend their time elsewhere.
set(IMUGI_LINK_TIME_OPTIONS -flto=auto --param=hot-bb-count-ws-permille=1000)

function(imugi_record_profile)
  set(counts ${PROJECT_BINARY_DIR}/profile)
  target_compile_options(imugi_options INTERFACE -fprofile-generate=${counts} -fprofile-prefix-path=${PROJECT_BINARY_DIR})
  target_link_options(imugi_options INTERFACE -fprofile-generate)
  add_custom_command(OUTPUT trained.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
    COMMAND imugi_cli -I ${PROJECT_SOURCE_DIR}/tools/training.py
    COMMAND ${CMAKE_COMMAND} -E touch trained.stamp
    DEPENDS imugi_cli ${PROJECT_SOURCE_DIR}/tools/training.py
    COMMENT "Recording the profile" VERBATIM)
  add_custom_target(train DEPENDS trained.stamp)
endfunction()

function(imugi_use_profile)
  set(folder ${PROJECT_BINARY_DIR}/instrumented)
  add_custom_target(profile
    COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${folder} -G ${CMAKE_GENERATOR} --log-level=WARNING
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DIMUGI_STDLIB=${IMUGI_STDLIB_SOURCE} -DIMUGI_INSTRUMENTED=ON
      -DIMUGI_TESTS=OFF
    COMMAND ${CMAKE_COMMAND} --build ${folder} --target train
    BYPRODUCTS ${folder}/trained.stamp
    USES_TERMINAL VERBATIM)
  # Code that the training never reached is optimised as usual, rather than for size.
  target_compile_options(imugi_options INTERFACE -flto -fprofile-use=${folder}/profile -fprofile-partial-training
    -fprofile-correction -fprofile-prefix-path=${PROJECT_BINARY_DIR} -Wno-missing-profile)
  target_link_options(imugi_options INTERFACE ${IMUGI_LINK_TIME_OPTIONS})
  foreach(layer IN LISTS IMUGI_LAYERS)
    set(target imugi_${layer})
    get_target_property(sources ${target} SOURCES)
    add_dependencies(${target} profile)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${folder}/trained.stamp)
  endforeach()
endfunction()

# Call it once the targets exist.
function(imugi_tune)
  if(IMUGI_INSTRUMENTED OR IMUGI_TUNED)
    # What this check sees depends on what was inlined, and a profile differs from one build to the next.
    target_compile_options(imugi_options INTERFACE -Wno-maybe-uninitialized)
  endif()
  if(IMUGI_INSTRUMENTED)
    imugi_record_profile()
  elseif(IMUGI_TUNED)
    imugi_use_profile()
  endif()
endfunction()

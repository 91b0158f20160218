# `ninja test_programs` builds what the tests need beyond `all`; `ctest` runs them.

add_custom_target(test_programs)

find_package(Python3 3.8 COMPONENTS Interpreter)
find_package(GTest)
if(NOT Python3_FOUND OR NOT GTest_FOUND)
  # Building Imugi needs neither, so only an attempt to test fails.
  add_test(NAME install_python3_and_googletest_then_reconfigure COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

add_test(NAME layers
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/checks/layers.py ${PROJECT_SOURCE_DIR}/src ${IMUGI_LAYERS})

# The sanitizer adds writable data of its own, and link-time optimisation leaves the archives without sections.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Asan" AND NOT IMUGI_TUNED)
  set(core_libraries)
  foreach(layer IN LISTS IMUGI_LAYERS)
    if(TARGET imugi_${layer} AND NOT layer STREQUAL "cli")
      list(APPEND core_libraries $<TARGET_FILE:imugi_${layer}>)
    endif()
  endforeach()
  add_test(NAME no_writable_globals
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/checks/writable_globals.py ${core_libraries})
endif()

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
if(native_sources AND TARGET imugi_runtime)
  add_executable(native_tests EXCLUDE_FROM_ALL ${native_sources})
  target_link_libraries(native_tests PRIVATE imugi_runtime GTest::gtest_main)
  # Beside build/imugi, so that both find the library in the same way.
  set_target_properties(native_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(native_tests imugi_library)
  add_dependencies(test_programs native_tests)
  add_test(NAME native COMMAND native_tests --gtest_brief=1)
endif()

if(TARGET imugi)
  set(seconds_per_script 60)
  if(CMAKE_BUILD_TYPE STREQUAL "Asan")
    set(seconds_per_script 300)
  endif()
  add_test(NAME scripts COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    --imugi $<TARGET_FILE:imugi> --timeout ${seconds_per_script})
  set_tests_properties(scripts PROPERTIES
    ENVIRONMENT "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/foreign_leaks.supp':print_suppressions=0")
endif()

# The reference for the compiler is CPython 3.11 itself. The minimum leaves room for 3.11 releases other than 3.11.2.
find_program(IMUGI_REFERENCE_PYTHON python3.11 PATHS /usr/bin NO_DEFAULT_PATH)
if(IMUGI_REFERENCE_PYTHON AND NOT CMAKE_BUILD_TYPE STREQUAL "Asan")
  add_test(NAME bytecode_matches_cpython COMMAND ${IMUGI_REFERENCE_PYTHON} ${PROJECT_SOURCE_DIR}/tools/compare_bytecode.py
    --compiler $<TARGET_FILE:imugi-compile> --minimum 99)
endif()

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
if(NOT CMAKE_BUILD_TYPE MATCHES "san$" AND NOT IMUGI_TUNED)
  set(core_libraries)
  foreach(layer IN LISTS IMUGI_LAYERS)
    if(NOT layer STREQUAL "cli")
      list(APPEND core_libraries $<TARGET_FILE:imugi_${layer}>)
    endif()
  endforeach()
  add_test(NAME no_writable_globals
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/checks/writable_globals.py ${core_libraries})
endif()

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
add_executable(native_tests EXCLUDE_FROM_ALL ${native_sources})
target_link_libraries(native_tests PRIVATE imugi_runtime GTest::gtest_main)
# Beside build/imugi, so that both find the library in the same way.
set_target_properties(native_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(native_tests imugi_library)
add_test(NAME native COMMAND native_tests --gtest_brief=1)

# These see only what a host sees.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(api_tests EXCLUDE_FROM_ALL ${api_sources})
target_link_libraries(api_tests PRIVATE imugi::static GTest::gtest_main)
target_compile_options(api_tests PRIVATE -Wall -Wextra -Wpedantic -Werror -O0)
target_compile_definitions(api_tests PRIVATE RUNAWAY_SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/support/runaway_scripts.txt")
add_test(NAME api COMMAND api_tests --gtest_brief=1)
add_dependencies(test_programs native_tests api_tests)

# add_script_test(NAME [options and words of run.py...])
function(add_script_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    --imugi $<TARGET_FILE:imugi_cli> --timeout 300 ${ARGN})
endfunction()

# `make test-jit` and `make harden` run the other combinations.
set(in_process tests/language tests/types tests/modules)
if(CMAKE_BUILD_TYPE MATCHES "san$")
  add_script_test(scripts ${in_process} tests/cli tests/durability hostile_calls edited_code)
  add_script_test(scripts_with_constant_collections --collect-always tests/language tests/types)
else()
  add_script_test(scripts)
  add_script_test(scripts_leak_nothing --leaks ${in_process})
endif()
add_script_test(scripts_under_stress --jit stress tests/language tests/types)

if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_test(NAME installed_tree COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/checks/installed_tree.py
    ${PROJECT_BINARY_DIR})
endif()

# The reference for the compiler is CPython 3.11 itself. The minimum leaves room for 3.11 releases other than 3.11.2.
find_program(IMUGI_REFERENCE_PYTHON python3.11 PATHS /usr/bin NO_DEFAULT_PATH)
if(IMUGI_REFERENCE_PYTHON AND NOT CMAKE_BUILD_TYPE MATCHES "san$")
  add_test(NAME bytecode_matches_cpython COMMAND ${IMUGI_REFERENCE_PYTHON} ${PROJECT_SOURCE_DIR}/tools/compare_bytecode.py
    --compiler $<TARGET_FILE:imugi-compile> --minimum 99)
endif()

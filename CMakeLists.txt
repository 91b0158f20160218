cmake_minimum_required(VERSION 3.22)
project(Imugi VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/BuildTypes.cmake)
include(cmake/Layers.cmake)
include(cmake/StandardLibrary.cmake)
include(cmake/Tuning.cmake)

# Lowest first: a layer may include only from those before it.
set(IMUGI_LAYERS base syntax bytecode compiler object bind types regcode interp modules runtime cli)
foreach(layer IN LISTS IMUGI_LAYERS)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

add_subdirectory(tools/compile)
add_subdirectory(bench)

if(TARGET imugi)
  set_target_properties(imugi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  imugi_precompile_standard_library()
  imugi_tune()
endif()

option(IMUGI_TESTS "Build and register the tests" ON)
if(IMUGI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

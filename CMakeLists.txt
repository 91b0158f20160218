# The whole build. Its parts are in cmake/, and the Makefile has short names for it.
cmake_minimum_required(VERSION 3.22)
project(Imugi VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
option(IMUGI_TESTS "Build and register the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/BuildTypes.cmake)
include(cmake/Layers.cmake)
include(cmake/StandardLibrary.cmake)
include(cmake/Tuning.cmake)

# Lowest first: a layer may include only from those before it.
set(IMUGI_LAYERS base syntax bytecode compiler object bind types regcode interp jit modules runtime api cli)
foreach(layer IN LISTS IMUGI_LAYERS)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(tools/compile)

imugi_precompile_standard_library()
imugi_tune()
include(cmake/Libraries.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  add_subdirectory(bench)
  add_subdirectory(tools/fuzz)
endif()

if(IMUGI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

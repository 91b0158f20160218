# `ninja embedding_benchmarks` builds what bench/embedding/run.py runs. A peer whose headers are missing is left out.

add_custom_target(embedding_benchmarks)

function(imugi_benchmark name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Werror)
  target_compile_definitions(${name} PRIVATE RUNAWAY_SCRIPTS="${PROJECT_SOURCE_DIR}/tests/support/runaway_scripts.txt")
  add_dependencies(embedding_benchmarks ${name})
endfunction()

imugi_benchmark(imugi_costs embedding/imugi_costs.cpp imugi::imugi)
imugi_benchmark(imugi_overshoot embedding/overshoot.cpp imugi::imugi)
imugi_benchmark(checkout_example ../examples/embed/main.cpp imugi::imugi)
target_compile_definitions(checkout_example PRIVATE RULES_FOLDER="${PROJECT_SOURCE_DIR}/examples/embed/rules")

find_path(IMUGI_LUA_INCLUDE_DIR lua.hpp PATHS /usr/include/lua5.4 NO_DEFAULT_PATH)
if(IMUGI_LUA_INCLUDE_DIR)
  imugi_benchmark(lua_costs embedding/lua_costs.cpp lua5.4)
  target_include_directories(lua_costs SYSTEM PRIVATE ${IMUGI_LUA_INCLUDE_DIR})
endif()

find_path(IMUGI_PYBIND_INCLUDE_DIR pybind11/embed.h)
if(IMUGI_PYBIND_INCLUDE_DIR AND EXISTS /usr/include/python3.11/Python.h)
  imugi_benchmark(cpython_costs embedding/cpython_costs.cpp python3.11)
  target_include_directories(cpython_costs SYSTEM PRIVATE ${IMUGI_PYBIND_INCLUDE_DIR} /usr/include/python3.11)
endif()

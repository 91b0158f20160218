# Builds against an installed Imugi:   cmake -S . -B build -DCMAKE_PREFIX_PATH=FOLDER
# or fetches and builds its own:       cmake -S . -B build -DIMUGI_GIT_URL=URL
cmake_minimum_required(VERSION 3.22)
project(Checkout LANGUAGES CXX)

set(IMUGI_GIT_URL "" CACHE STRING "Fetch Imugi from this repository rather than use an installed one")
set(IMUGI_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
if(IMUGI_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(imugi GIT_REPOSITORY ${IMUGI_GIT_URL} GIT_TAG ${IMUGI_GIT_TAG})
  FetchContent_MakeAvailable(imugi)
else()
  find_package(imugi REQUIRED)
endif()

add_executable(checkout main.cpp)
target_link_libraries(checkout PRIVATE imugi::imugi)
target_compile_definitions(checkout PRIVATE RULES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/rules")

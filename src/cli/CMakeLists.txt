file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(imugi_cli ${sources})
target_link_libraries(imugi_cli PRIVATE imugi_options imugi_runtime)
set_target_properties(imugi_cli PROPERTIES OUTPUT_NAME imugi RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND PROJECT_IS_TOP_LEVEL)
  # Relocating the tables of methods and loading libstdc++ would be a large part of start-up.
  target_link_options(imugi_cli PRIVATE -no-pie -static-libstdc++ -static-libgcc)
endif()

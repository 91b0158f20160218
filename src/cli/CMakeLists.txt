file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(imugi ${sources})
target_link_libraries(imugi PRIVATE imugi_options imugi_runtime)

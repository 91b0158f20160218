imugi_layer(jit imugi_interp)

# Without asmjit, or for another processor, the interpreter runs everything.
find_path(IMUGI_ASMJIT_INCLUDE_DIR asmjit/x86.h)
find_library(IMUGI_ASMJIT_LIBRARY libasmjit.a)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND IMUGI_ASMJIT_INCLUDE_DIR AND IMUGI_ASMJIT_LIBRARY)
  target_compile_definitions(imugi_jit PRIVATE IMUGI_HAS_TARGET ASMJIT_STATIC)
  target_include_directories(imugi_jit SYSTEM PRIVATE ${IMUGI_ASMJIT_INCLUDE_DIR})
  # Debian's archive reads `stderr` in a way that no shared library can, though only on its way to abort().
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/libasmjit.a)
  execute_process(COMMAND ${CMAKE_OBJCOPY} --enable-deterministic-archives --redefine-sym stderr=imugi_asmjit_stream
    ${IMUGI_ASMJIT_LIBRARY} ${archive}.new COMMAND_ERROR_IS_FATAL ANY)
  # Every `make` configures, and a newer archive would repeat the training and so the whole tuned build.
  file(COPY_FILE ${archive}.new ${archive} ONLY_IF_DIFFERENT)
  target_link_libraries(imugi_jit PRIVATE ${archive})
  set(IMUGI_JIT_ARCHIVES ${archive} PARENT_SCOPE)
else()
  message(STATUS "There will be no JIT: it needs x86-64 and asmjit")
  file(GLOB target_sources x64/*.cpp)
  set_source_files_properties(${target_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()

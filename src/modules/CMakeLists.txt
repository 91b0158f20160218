find_package(Threads REQUIRED)

imugi_layer(modules imugi_jit Threads::Threads ${CMAKE_DL_LIBS})

target_include_directories(imugi_modules SYSTEM PRIVATE ${GMP_INCLUDE_DIR})

# For sys.stdlib_module_names: the library's top-level modules and packages.
file(GLOB library_modules RELATIVE ${IMUGI_STDLIB_SOURCE} ${IMUGI_STDLIB_SOURCE}/*.py ${IMUGI_STDLIB_SOURCE}/*/__init__.py)
list(TRANSFORM library_modules REPLACE "(/__init__)?[.]py$" "")
list(FILTER library_modules EXCLUDE REGEX "^(test|sitecustomize|_sysconfigdata.*|_distutils_system_mod|__.?hello__)$")
list(JOIN library_modules "\", \"" library_modules)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/modules/library_modules.inc CONTENT "\"${library_modules}\"\n" @ONLY)

# A module of external/ needs only its library's header now, and loads the library itself when imported.
function(imugi_optional_module name header)
  find_path(IMUGI_${name}_INCLUDE_DIR ${header})
  if(IMUGI_${name}_INCLUDE_DIR)
    file(GLOB sources external/${name}.cpp external/${name}/*.cpp)
    set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS IMUGI_HAS_HEADER)
    target_include_directories(imugi_modules SYSTEM PRIVATE ${IMUGI_${name}_INCLUDE_DIR})
  else()
    message(STATUS "${header} was not found, so the ${name} module is left out")
  endif()
endfunction()

imugi_optional_module(libedit histedit.h)
imugi_optional_module(libffi ffi.h)
imugi_optional_module(zlib zlib.h)
imugi_optional_module(hashlib openssl/core.h)
imugi_optional_module(bz2 bzlib.h)
imugi_optional_module(lzma lzma.h)
imugi_optional_module(expat expat.h)

imugi_optional_module(sqlite3 sqlite3.h)
if(NOT IMUGI_sqlite3_INCLUDE_DIR)
  file(GLOB sqlite_sources sqlite/*.cpp)
  set_source_files_properties(${sqlite_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()

# Later 3.11 releases name the folder in a child's error only if its report says that chdir failed.
file(STRINGS ${IMUGI_STDLIB_SOURCE}/subprocess.py chdir_report REGEX "noexec:chdir")
list(LENGTH chdir_report chdir_report_count)
set_property(SOURCE posix/subprocess.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  IMUGI_LIBRARY_KNOWS_CHDIR_REPORT=$<BOOL:${chdir_report_count}>)

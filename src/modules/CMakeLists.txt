find_package(Threads REQUIRED)

imugi_layer(modules imugi_types Threads::Threads $<TARGET_NAME_IF_EXISTS:imugi_interp>)

# For sys.stdlib_module_names: the library's top-level modules and packages.
file(GLOB library_modules RELATIVE ${IMUGI_STDLIB_SOURCE} ${IMUGI_STDLIB_SOURCE}/*.py ${IMUGI_STDLIB_SOURCE}/*/__init__.py)
list(TRANSFORM library_modules REPLACE "(/__init__)?[.]py$" "")
list(FILTER library_modules EXCLUDE REGEX "^(test|sitecustomize|_sysconfigdata.*|_distutils_system_mod|__.?hello__)$")
list(JOIN library_modules "\", \"" library_modules)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/library_modules.inc CONTENT "\"${library_modules}\"\n" @ONLY)

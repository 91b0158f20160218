# Run with -P: copies the standard library SOURCE to DESTINATION, then Imugi's own modules OVERLAY on top.

if(${MANIFEST} IS_NEWER_THAN ${STAMP})
  file(REMOVE_RECURSE ${DESTINATION})
endif()

# Left out: what describes or extends the CPython installation, and its regression suite.
file(GLOB entries RELATIVE ${SOURCE} ${SOURCE}/*)
list(FILTER entries EXCLUDE REGEX "^(EXTERNALLY-MANAGED|sitecustomize[.]py|_sysconfigdata.*|config-3[.]11.*)$")
list(FILTER entries EXCLUDE REGEX "^(lib-dynload|site-packages|dist-packages|test)$")
list(TRANSFORM entries PREPEND ${SOURCE}/)
file(COPY ${entries} DESTINATION ${DESTINATION} NO_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

if(EXISTS ${OVERLAY})
  file(COPY ${OVERLAY}/ DESTINATION ${DESTINATION} NO_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endif()

# Distributions keep the wheels for `ensurepip` apart from the library.
file(GLOB wheels /usr/share/python-wheels/pip-*.whl /usr/share/python-wheels/setuptools-*.whl)
if(wheels AND EXISTS ${DESTINATION}/ensurepip AND NOT EXISTS ${DESTINATION}/ensurepip/_bundled)
  file(COPY ${wheels} DESTINATION ${DESTINATION}/ensurepip/_wheels NO_SOURCE_PERMISSIONS)
endif()

# A source release keeps its licence beside the library.
if(NOT EXISTS ${DESTINATION}/LICENSE.txt AND EXISTS ${SOURCE}/../LICENSE)
  file(COPY_FILE ${SOURCE}/../LICENSE ${DESTINATION}/LICENSE.txt)
endif()

# `sysconfig` and `site` know the library's folder only by CPython's name for it.
cmake_path(GET DESTINATION PARENT_PATH libraries)
cmake_path(GET DESTINATION FILENAME name)
file(CREATE_LINK ${name} ${libraries}/python3.11 SYMBOLIC)

# Makes Debian's python3-* packages importable. Debian's `site` reads the first folder, and any other the second.
foreach(site ${libraries}/python3/dist-packages ${DESTINATION}/site-packages)
  file(WRITE ${site}/debian-packages.pth "/usr/lib/python3/dist-packages\n")
endforeach()

file(TOUCH ${STAMP})

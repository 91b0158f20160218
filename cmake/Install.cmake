# `cmake --install build --prefix DIR` gives a tree that can be moved: everything in it is found relative to the rest.

include(CMakePackageConfigHelpers)

install(TARGETS imugi_cli RUNTIME DESTINATION bin)
install(TARGETS imugi_shared imugi_static EXPORT imugi LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY include/imugi DESTINATION include)

install(EXPORT imugi NAMESPACE imugi:: FILE imugi-targets.cmake DESTINATION lib/cmake/imugi)
write_basic_package_version_file(imugi-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(packaging/imugi.pc.in imugi.pc @ONLY)
install(FILES packaging/imugi-config.cmake ${PROJECT_BINARY_DIR}/imugi-config-version.cmake DESTINATION lib/cmake/imugi)
install(FILES ${PROJECT_BINARY_DIR}/imugi.pc DESTINATION lib/pkgconfig)

install(FILES packaging/imugi.1 DESTINATION share/man/man1)
install(FILES LICENSE DESTINATION share/doc/imugi)
install(DIRECTORY packaging/licenses DESTINATION share/doc/imugi)
install(FILES ${IMUGI_LIBRARY_DIR}/LICENSE.txt DESTINATION share/doc/imugi/licenses RENAME python.txt)

install(DIRECTORY ${IMUGI_LIBRARY_DIR} DESTINATION lib PATTERN __pycache__ EXCLUDE PATTERN debian-packages.pth EXCLUDE)
install(CODE "set(imugi \"$<TARGET_FILE:imugi_cli>\")")
install(SCRIPT cmake/FinishInstall.cmake)

# A relocatable install, and the packages made from it.
include(CMakePackageConfigHelpers)

# The headers have no binary, so the package files go under share/, where every architecture finds them.
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/tputopo)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY include/tputopo TYPE INCLUDE)
install(TARGETS tputopo EXPORT tputopo_targets)
install(DIRECTORY schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/tputopo)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(TARGET tputopo_cli)
  install(TARGETS tputopo_cli EXPORT tputopo_targets)
  if(NOT CMAKE_CROSSCOMPILING)
    install(FILES ${PROJECT_BINARY_DIR}/completion/tputopo DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install(FILES ${PROJECT_BINARY_DIR}/completion/_tputopo DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  endif()
endif()

if(TARGET tputopo_toolkit)
  install(DIRECTORY toolkit/include/tputopo TYPE INCLUDE)
  install(TARGETS tputopo_toolkit EXPORT tputopo_targets)
  configure_file(cmake/tputopo-toolkit.pc.in tputopo-toolkit.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/tputopo-toolkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(TARGET tputopo_c)
  install(DIRECTORY bindings/c/include/tputopo TYPE INCLUDE)
  install(TARGETS tputopo_c tputopo_c_static EXPORT tputopo_targets)
  file(RELATIVE_PATH include_from_lib_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/tputopo-c.pc.in tputopo-c.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/tputopo-c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

install(EXPORT tputopo_targets NAMESPACE tputopo:: FILE tputopoTargets.cmake DESTINATION ${package_dir})
# Before 1.0, a minor release may need an upgrade step.
write_basic_package_version_file(tputopoConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/tputopoConfig.cmake cmake/tputopoEnvFiles.cmake ${PROJECT_BINARY_DIR}/tputopoConfigVersion.cmake
        DESTINATION ${package_dir})

install(DIRECTORY cmake/env_files DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tputopo.pc.in tputopo.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tputopo.pc DESTINATION ${pkgconfig_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "tputopo maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
  include(CPack)
endif()

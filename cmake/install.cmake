# What `cmake --install` installs and `cpack` packs.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/optmc)

if(OPTMC_PROGRAM)
  set_target_properties(optmc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # a cluster's own MPI
  install(TARGETS optmc)
endif()
install(TARGETS optmc_public_optmc optmc_public_c EXPORT optmc
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT optmc NAMESPACE optmc:: FILE optmcTargets.cmake DESTINATION ${config_folder})
install(DIRECTORY include/optmc TYPE INCLUDE PATTERN mpi.hpp EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/optmc)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/optmc)

# Apart, so that the rest can be used where there is no MPI.
if(OPTMC_HAS_MPI)
  install(TARGETS optmc_public_mpi EXPORT optmc_mpi)
  install(EXPORT optmc_mpi NAMESPACE optmc:: FILE optmcMpiTargets.cmake DESTINATION ${config_folder})
  install(FILES include/optmc/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/optmc)
endif()

configure_file(cmake/optmcConfig.cmake.in optmcConfig.cmake @ONLY)
write_basic_package_version_file(optmcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/optmcConfig.cmake ${PROJECT_BINARY_DIR}/optmcConfigVersion.cmake
        DESTINATION ${config_folder})

# Relative to the file itself, so that the folder can be moved.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_libraries optmc_c)
if(NOT BUILD_SHARED_LIBS)
  list(APPEND pc_libraries ${optmc_system_libraries})
endif()
list(JOIN pc_libraries " -l" pc_libraries)
configure_file(cmake/optmc.pc.in optmc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/optmc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  find_program(OPTMC_FILE_PROGRAM file)
  find_program(OPTMC_SHLIBDEPS_PROGRAM dpkg-shlibdeps)
  set(CPACK_GENERATOR TGZ)
  if(OPTMC_FILE_PROGRAM AND OPTMC_SHLIBDEPS_PROGRAM)
    list(APPEND CPACK_GENERATOR DEB)
  else()
    message(STATUS "optmc: cpack will make no .deb, which needs the packages file and dpkg-dev")
  endif()
  set(CPACK_PACKAGE_FILE_NAME optmc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_VENDOR optmc)
  set(CPACK_PACKAGE_DESCRIPTION "The optmc program, and its libraries and headers for C++ and C.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\\\.git)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER optmc)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_OPTMC_FOR_THIS_MACHINE ${optmc_for_this_machine})
  set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/check_package.cmake)
  include(CPack)
endif()

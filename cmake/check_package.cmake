# Run by cpack before it makes each kind of package.

if(CPACK_OPTMC_FOR_THIS_MACHINE)
  message(FATAL_ERROR "This build is only for this machine's GPUs, and a package is for all of them. "
                      "First run: cmake --preset release && cmake --build --preset release")
endif()

if(CPACK_GENERATOR STREQUAL "DEB")
  find_program(optmc_file_program file)
  find_program(optmc_shlibdeps_program dpkg-shlibdeps)
  if(NOT optmc_file_program OR NOT optmc_shlibdeps_program)
    message(FATAL_ERROR "A .deb needs the programs file and dpkg-shlibdeps, which find its "
                        "dependencies. On Debian or Ubuntu, run\n"
                        "  sudo apt-get install file dpkg-dev\n"
                        "The .tar.gz needs neither: cpack -G TGZ makes it alone.")
  endif()
endif()

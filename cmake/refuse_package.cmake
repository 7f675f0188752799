# Run by cpack, in a build with OPTMC_GPUS=present.
message(FATAL_ERROR "This build is only for this machine's GPUs, and a package is for all of them. "
                    "First run: cmake --preset release && cmake --build --preset release")

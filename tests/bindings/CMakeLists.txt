# The engine inside other programs: C++, C and Python.
if(NOT OPTMC_PROGRAM)
  optmc_add_test(embedding_tests . EXCEPT c_api_test.cpp)
else()
  optmc_add_test(embedding_tests . LIBRARIES optmc_c_api)

  # Few machines have a locale with a decimal comma, but Debian's `locales` has the source of one.
  set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
  find_program(OPTMC_LOCALEDEF localedef)
  if(OPTMC_LOCALEDEF AND EXISTS /usr/share/i18n/locales/de_DE)
    add_custom_command(OUTPUT ${locales}/de_DE/LC_NUMERIC
      COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
      COMMAND ${OPTMC_LOCALEDEF} -i de_DE -f ISO-8859-1 ${locales}/de_DE VERBATIM)
    target_sources(embedding_tests PRIVATE ${locales}/de_DE/LC_NUMERIC)
    set_tests_properties(embedding_tests PROPERTIES ENVIRONMENT LOCPATH=${locales})
  endif()
endif()

if(OPTMC_SANITIZE)
  return()  # the interpreter is not instrumented
endif()

# The Python module is imported from the build folder. If it was not built, ctest lists its tests
# as not run.
set(python python3)
set(disabled ON)
if(TARGET optmc_python AND OPTMC_PROGRAM)
  get_target_property(python optmc_python OPTMC_INTERPRETER)
  set(disabled OFF)
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python OPTMC=$<TARGET_FILE:optmc>)
endif()
set(pytest ${python} -B -m pytest -q -rs -p no:cacheprovider)
add_test(NAME python_tests COMMAND ${pytest} python --ignore python/test_gpu.py)
add_test(NAME python_tests_on_gpu COMMAND ${pytest} python/test_gpu.py)
set_tests_properties(python_tests python_tests_on_gpu PROPERTIES
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT "${environment}"
                     DISABLED ${disabled})
# pytest's last line starts like this only if every test was skipped.
set_property(TEST python_tests_on_gpu PROPERTY SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
if(OPTMC_HAS_CUDA)
  set_property(TEST python_tests_on_gpu APPEND PROPERTY ENVIRONMENT OPTMC_TEST_BACKEND=cuda)
endif()

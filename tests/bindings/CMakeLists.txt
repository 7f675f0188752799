# The Engine as a guest in another program. The Python module is tested as an installed wheel, by
# scripts/test_package.sh.
optmc_add_test(embedding_tests . EXCEPT c_api_test.cpp)

if(OPTMC_PROGRAM)
  target_sources(embedding_tests PRIVATE c_api_test.cpp)
  target_link_libraries(embedding_tests PRIVATE optmc_c_api)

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

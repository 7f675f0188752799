# Run at build time. Leaves only the symbols that match `exports` global in `object`.

# objcopy cannot make a "unique" symbol local until it has made it weak.
execute_process(COMMAND ${nm} --portability ${object} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n ]+ u " unique "${symbols}")
list(TRANSFORM unique REPLACE "(.+) u " "--weaken-symbol=\\1")
execute_process(COMMAND ${objcopy} ${unique} ${object} COMMAND_ERROR_IS_FATAL ANY)

list(TRANSFORM exports PREPEND --keep-global-symbol=)
execute_process(COMMAND ${objcopy} --localize-hidden --wildcard ${exports} ${object}
                COMMAND_ERROR_IS_FATAL ANY)

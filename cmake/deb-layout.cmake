# CPack runs this on the staged files, for where Debian differs from a plain install.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9n ${share}/man/man1/tenon.1 COMMAND_ERROR_IS_FATAL ANY)

# json-c is linked in statically, so its licence goes along.
file(READ /usr/share/doc/libjson-c-dev/copyright json_c_notice)
file(APPEND ${share}/doc/tenon/copyright "\nThe binaries contain json-c:\n\n${json_c_notice}")

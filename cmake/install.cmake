# What other projects use, and what `cmake --install` puts where. Installed files refer to each other
# by relative paths, so a prefix can be chosen at install time, or moved afterwards.
include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

# A host links tenon::tenon. A module takes tenon::plugin, which is the headers alone.
add_library(tenon_plugin INTERFACE)
set_target_properties(tenon_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(tenon_plugin INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host-sdk/include>)
add_library(tenon::plugin ALIAS tenon_plugin)
add_library(tenon::tenon ALIAS tenon)

install(TARGETS tenon tenon_plugin EXPORT tenon INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY host-sdk/include/tenon TYPE INCLUDE)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenon)
install(EXPORT tenon FILE tenonConfig.cmake NAMESPACE tenon:: DESTINATION ${cmake_folder})
write_basic_package_version_file(${generated}/tenonConfigVersion.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/tenonConfigVersion.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${packaging}/tenon.pc.in ${generated}/tenon.pc @ONLY)
install(FILES ${generated}/tenon.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# GNUInstallDirs names its docdir after the first project that includes it, which may not be this.
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/tenon)
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright)

if(NOT TENON_PROGRAM)
    return()
endif()

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# One search path serves the build tree and the installed program. To leave room for a change, CMake
# would end the first in a colon, which has the loader look in the working directory.
set_property(TARGET tenon_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${lib_from_bin} $ORIGIN/../lib)
set_property(TARGET tenon_cli PROPERTY BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS tenon_cli)
install(DIRECTORY docs/ DESTINATION ${doc_folder})

set(data ${CMAKE_INSTALL_DATAROOTDIR})
install(FILES ${packaging}/completion/tenon.bash
        DESTINATION ${data}/bash-completion/completions RENAME tenon)
install(FILES ${packaging}/completion/tenon.zsh DESTINATION ${data}/zsh/site-functions RENAME _tenon)
install(FILES ${packaging}/completion/tenon.fish DESTINATION ${data}/fish/vendor_completions.d)

# The man page is made from what the program says of itself, so the program has to run here.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${generated}/tenon.1
        COMMAND awk -v tenon=$<TARGET_FILE:tenon_cli> -v out=${generated}/tenon.1
                -f ${packaging}/man.awk ${packaging}/tenon.1.in
        DEPENDS tenon_cli ${packaging}/man.awk ${packaging}/tenon.1.in
        VERBATIM)
    add_custom_target(tenon_man ALL DEPENDS ${generated}/tenon.1)
    install(FILES ${generated}/tenon.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

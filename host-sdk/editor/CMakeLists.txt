pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.74)

# The OpenAPI document is served from within the program.
file(READ openapi.json openapi HEX)
string(REGEX REPLACE "(..)" "0x\\1," openapi "${openapi}")
file(CONFIGURE OUTPUT openapi.inc CONTENT "${openapi}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.json)

# The program finds the page at the same relative place, whether built or installed.
set(page_folder ${CMAKE_INSTALL_DATADIR}/tenon/editor)
file(RELATIVE_PATH page_from_program ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_DATADIR}/tenon/editor)
cmake_path(SET built_page NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${page_from_program})
cmake_path(GET built_page PARENT_PATH built_page_parent)
file(MAKE_DIRECTORY ${built_page_parent})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web/dist ${built_page} SYMBOLIC)
install(DIRECTORY web/dist/ DESTINATION ${page_folder} OPTIONAL)

target_sources(tenon_cli PRIVATE
    api.c describe.c draft.c files.c folder.c guard.c http.c keys.c live_run.c
    outline.c page.c runs.c serve.c stream.c)
target_compile_definitions(tenon_cli PRIVATE TENON_PAGE_FROM_PROGRAM="${page_from_program}")
target_include_directories(tenon_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenon_cli PRIVATE PkgConfig::MICROHTTPD)

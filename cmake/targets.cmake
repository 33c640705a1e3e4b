# Compiler settings, and the kinds of target that the tree is made of.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
                    -ffunction-sections -fdata-sections $<$<BOOL:${TENON_WERROR}>:-Werror>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(TENON_SANITIZE)
    add_compile_options(-fsanitize=${TENON_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TENON_SANITIZE})
endif()

# tenon_add_node(NAME LIBRARY) makes NAME.so from NAME.c, as the target tenon_NAME. It exports one
# symbol. Built or installed, it lies in the folder tenon/ beside libtenon, where the library looks.
# The target `tenon_modules` builds them all.
add_custom_target(tenon_modules)
function(tenon_add_node name library)
    set(target tenon_${name})
    set(version_script ${PROJECT_SOURCE_DIR}/cmake/module.map)
    add_library(${target} MODULE ${name}.c)
    set_target_properties(${target} PROPERTIES
        PREFIX ""
        OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:tenon>/tenon
        LINK_DEPENDS ${version_script})
    target_link_libraries(${target} PRIVATE ${library})
    target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
    add_dependencies(tenon_modules ${target})
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenon)
endfunction()

add_subdirectory(support)

# tenon_add_test(AREA NAME LIBRARIES...) makes the Check program AREA_NAME from test_NAME.c.
function(tenon_add_test area name)
    set(target test_${area}_${name})
    add_executable(${target} test_${name}.c)
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${target} PRIVATE test_support ${ARGN})
    add_test(NAME ${area}_${name} COMMAND ${target})
endfunction()

add_subdirectory(json)
add_subdirectory(schema)
add_subdirectory(host)
add_subdirectory(providers)
add_subdirectory(plugin)
add_subdirectory(runner)
add_subdirectory(mcp)
add_subdirectory(examples)
add_subdirectory(journal)
add_subdirectory(editor)
add_subdirectory(hardening)
add_subdirectory(fuzz)

# It sees first/tenon/plugin.h, and none of today's headers.
add_library(abi_first MODULE first/module.c)
set_target_properties(abi_first PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)

tenon_add_test(abi first test_program)
add_dependencies(test_abi_first abi_first)

if(NOT TENON_SANITIZE)
    add_test(NAME abi_baseline
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/baseline.sh check $<TARGET_FILE:tenon>)
endif()

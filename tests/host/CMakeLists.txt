# Test modules stay out of the folder that libtenon loads by default.
function(add_test_module name source)
    add_library(${name} MODULE ${source})
    set_target_properties(${name} PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/modules)
    target_link_libraries(${name} PRIVATE tenon_json)
    target_compile_definitions(${name} PRIVATE ${ARGN})
    add_dependencies(host_rig ${name})
endfunction()

add_library(host_rig STATIC rig.c)
target_link_libraries(host_rig PUBLIC test_host)

add_test_module(probe probe.c)
add_test_module(faulty_abi faulty.c ABI=99)
add_test_module(faulty_name faulty.c NAME="core/value")
add_test_module(faulty_ports faulty.c SECOND_PORT="a")

foreach(name embed http load provider run stock tool)
    tenon_add_test(host ${name} host_rig)
endforeach()
add_dependencies(test_host_embed example_embed)
target_link_libraries(test_host_run PRIVATE PkgConfig::UV)

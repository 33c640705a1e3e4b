# The hosts and the node, built against this tree. tests/package builds them as a user would.
foreach(name embed poll-loop)
    add_executable(example_${name} ${name}/${name}.c)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
    target_link_libraries(example_${name} PRIVATE tenon::tenon)
    add_dependencies(example_${name} tenon_modules)
endforeach()

add_library(example_node MODULE node/embeddings.c)
set_target_properties(example_node PROPERTIES
    PREFIX "" OUTPUT_NAME embeddings LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_link_libraries(example_node PRIVATE tenon::plugin)

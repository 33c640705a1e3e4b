# The benchmark's C clients. scripts/bench builds them as the target `bench`.
pkg_check_modules(BENCH_CURL REQUIRED IMPORTED_TARGET libcurl)

add_custom_target(bench DEPENDS tenon_cli)
function(add_bench_client name)
    add_executable(bench_${name} EXCLUDE_FROM_ALL clients/c/${name}.c clients/c/files.c)
    set_target_properties(bench_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    target_link_libraries(bench_${name} PRIVATE tenon_base ${ARGN})
    add_dependencies(bench bench_${name})
endfunction()

add_bench_client(floor PkgConfig::BENCH_CURL)
add_bench_client(embed tenon tenon_json)
add_bench_client(validate tenon_schema tenon_json)

option(TENON_FUZZER "Build the libFuzzer program, as scripts/fuzz does; needs Clang" OFF)

file(REAL_PATH corpus/pipeline pipeline_corpus)
add_library(fuzz_targets STATIC json.c mcp.c providers.c runner.c schema.c targets.c)
target_compile_definitions(fuzz_targets PRIVATE PIPELINE_CORPUS="${pipeline_corpus}/")
target_include_directories(fuzz_targets PRIVATE ..)
target_link_libraries(fuzz_targets PUBLIC provider_rig tenon_salvage tenon_runner)
add_dependencies(fuzz_targets tenon_modules)

tenon_add_test(fuzz corpus fuzz_targets)

add_library(fuzzer_entry OBJECT fuzzer.c)
target_link_libraries(fuzzer_entry PUBLIC fuzz_targets)
if(TENON_FUZZER)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer_entry)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

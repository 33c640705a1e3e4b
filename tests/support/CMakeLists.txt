add_library(test_support STATIC main.c random.c)
target_include_directories(test_support PUBLIC ..)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC tenon_json PkgConfig::CHECK)

# For tests that run nodes: the scripted server, the fake host, libtenon and every module.
add_library(test_host STATIC fake_host.c server.c)
target_link_libraries(test_host PUBLIC test_support tenon Threads::Threads)
add_dependencies(test_host tenon_modules)

cmake_minimum_required(VERSION 3.20)
project(tenon VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Workflow nodes that get typed answers from language models")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(top_level ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
else()
    set(top_level OFF)
endif()

include(CMakeDependentOption)
option(TENON_WERROR "Treat compiler warnings as errors" OFF)
option(TENON_PROGRAM "Build the tenon program, besides the library and its modules" ${top_level})
cmake_dependent_option(TENON_TESTS "Build the tests and examples, if Check is installed"
                       ${top_level} TENON_PROGRAM OFF)
set(TENON_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(host-sdk/base)
add_subdirectory(host-sdk/json)
add_subdirectory(host-sdk/schema)
add_subdirectory(host-sdk/src)
add_subdirectory(plugin)
add_subdirectory(nodes)
if(TENON_PROGRAM)
    add_subdirectory(host-sdk/runner)
    add_subdirectory(host-sdk/editor)
endif()

include(cmake/install.cmake)
if(top_level)
    include(cmake/deb.cmake)
else()
    # A project that builds only what it links must get the modules too.
    add_dependencies(tenon tenon_modules)
endif()

if(TENON_TESTS)
    pkg_check_modules(CHECK IMPORTED_TARGET check)
    if(CHECK_FOUND)
        enable_testing()
        add_subdirectory(examples)
        add_subdirectory(tests)
    endif()
endif()

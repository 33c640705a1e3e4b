cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)

if(TENON_URL)
    include(FetchContent)
    FetchContent_Declare(tenon GIT_REPOSITORY ${TENON_URL} GIT_TAG main)
    FetchContent_MakeAvailable(tenon)
else()
    find_package(tenon 0.1 REQUIRED)
endif()

add_executable(chat chat.c)
target_link_libraries(chat PRIVATE tenon::tenon)
install(TARGETS chat)

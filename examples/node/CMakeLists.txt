cmake_minimum_required(VERSION 3.20)
project(acme_nodes LANGUAGES C)

find_package(tenon 0.1 REQUIRED)

add_library(embeddings MODULE embeddings.c)
set_target_properties(embeddings PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(embeddings PRIVATE tenon::plugin)

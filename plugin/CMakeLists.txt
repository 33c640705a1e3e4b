add_subdirectory(providers)

target_sources(tenon_runner PRIVATE
    http.c launch.c message.c post.c servers.c session.c settings.c stdio.c worker.c)
target_link_libraries(tenon_runner PRIVATE Threads::Threads)

target_sources(tenon_runner PRIVATE
    deed.c fingerprint.c journal.c mask.c overseer.c recording.c take.c)

target_sources(tenon_runner PRIVATE
    basis.c deed.c fingerprint.c journal.c mask.c overseer.c recording.c take.c)

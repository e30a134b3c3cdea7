test_programs += executable('replay_records', 'replay_records.c', dependencies: core, build_by_default: false)

configure_file(input: 'version.h.in', output: 'version.h', configuration: {'version': meson.project_version()})

# git archive fills the file in.
archived_commit = import('fs').read('archived_commit').strip()
if archived_commit.startswith('$')
    commit_header = vcs_tag(input: 'commit.h.in', output: 'commit.h', fallback: 'unknown',
                            command: ['git', '-C', meson.project_source_root(), 'describe', '--always', '--dirty', '--exclude=*'])
else
    commit_header = configure_file(input: 'commit.h.in', output: 'commit.h', configuration: {'VCS_TAG': archived_commit})
endif

sources = files(
    'chess/attacks.c',
    'chess/fen.c',
    'chess/game.c',
    'chess/mate.c',
    'chess/movegen.c',
    'chess/notation.c',
    'chess/pgn.c',
    'chess/position.c',
    'chess/progress.c',
    'chess/san.c',
    'chess/tablebase.c',
    'cli/backendbench.c',
    'cli/benchmark.c',
    'cli/describenet.c',
    'cli/doctor.c',
    'cli/eval.c',
    'cli/help.c',
    'cli/nets.c',
    'cli/notices.c',
    'cli/survey.c',
    'cli/sysbench.c',
    'cli/tune.c',
    'cli/version.c',
    'engine/engine.c',
    'engine/flags.c',
    'engine/kit.c',
    'engine/option_table.c',
    'engine/options.c',
    'engine/output.c',
    'engine/strength.c',
    'engine/style.c',
    'engine/workshop.c',
    'mcts/backup.c',
    'mcts/collect.c',
    'mcts/contempt.c',
    'mcts/descend.c',
    'mcts/graph.c',
    'mcts/graph_file.c',
    'mcts/node.c',
    'mcts/opinion.c',
    'mcts/pv.c',
    'mcts/refresh.c',
    'mcts/report.c',
    'mcts/root.c',
    'mcts/search.c',
    'mcts/select.c',
    'mcts/solve.c',
    'mcts/stepped.c',
    'mcts/stop.c',
    'mcts/temperature.c',
    'mcts/time_manager.c',
    'mcts/timekeeper.c',
    'mcts/worker.c',
    'net/builder.c',
    'net/describe.c',
    'net/discover.c',
    'net/fetch.c',
    'net/format.c',
    'net/heads.c',
    'net/net.c',
    'net/plan.c',
    'net/planes.c',
    'net/policy.c',
    'net/tensor.c',
    'net/tower.c',
    'net/transformer.c',
    'net/unknown_fields.c',
    'net/weights_file.c',
    'selfplay/book.c',
    'selfplay/checkpoint.c',
    'selfplay/dealer.c',
    'selfplay/eval_cache.c',
    'selfplay/journal.c',
    'selfplay/players.c',
    'selfplay/record.c',
    'selfplay/results.c',
    'selfplay/runner.c',
    'selfplay/self_game.c',
    'selfplay/selfplay.c',
    'selfplay/turn.c',
    'uci/go.c',
    'uci/info.c',
    'uci/uci.c',
)
python = find_program('python3')
sources += custom_target(input: 'net/built_in.pb.gz', output: 'built_in_net.c',
                         command: [python, files('../tools/embed_net.py'), '@INPUT@', '@OUTPUT@'])
subdir('backends')
features.set('HAVE_SYZYGY', cc.has_header('tbprobe.h', required: get_option('syzygy')))
features.set('HAVE_CURL', not is_windows and cc.has_header('curl/curl.h', required: get_option('download')))
configure_file(output: 'build_features.h', configuration: features)

core_library = static_library('core', libs_sources, sources, proto_sources[1], commit_header,
                              include_directories: includes, dependencies: dependencies)
core = declare_dependency(sources: proto_sources[1], link_with: [core_library, proto_library] + kernel_libraries,
                          include_directories: includes, dependencies: dependencies)

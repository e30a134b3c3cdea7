configure_file(input: 'version.h.in', output: 'version.h', configuration: {'version': meson.project_version()})

# git archive fills the file in.
archived_commit = import('fs').read('archived_commit').strip()
if archived_commit.startswith('$')
    commit_header = vcs_tag(input: 'commit.h.in', output: 'commit.h', fallback: 'unknown',
                            command: ['git', '-C', meson.project_source_root(), 'describe', '--always', '--dirty', '--exclude=*'])
else
    commit_header = configure_file(input: 'commit.h.in', output: 'commit.h', configuration: {'VCS_TAG': archived_commit})
endif

python = find_program('python3')
sources = []
subdir('chess')
subdir('net')
subdir('backends')
subdir('mcts')
subdir('options')
subdir('engine')
subdir('review')
subdir('selfplay')
subdir('uci')
subdir('cli')
features.set('HAVE_SYZYGY', cc.has_header('tbprobe.h', required: get_option('syzygy')))
features.set('HAVE_CURL', not is_windows and cc.has_header('curl/curl.h', required: get_option('download')))
configure_file(output: 'build_features.h', configuration: features)

core_library = static_library('core', libs_sources, sources, proto_headers, commit_header,
                              include_directories: includes, dependencies: dependencies)
core_libraries = [core_library, proto_library] + kernel_libraries
core = declare_dependency(sources: proto_headers, link_with: core_libraries,
                          include_directories: includes, dependencies: dependencies)

subdir('library')

# The library is the API's objects with those of the core that they need. All are compiled once, for the program too.
api_library = static_library('api',
    'batch.c', 'handle.c', 'inspector.c', 'layers.c', 'nets.c', 'notices.c', 'open.c', 'options.c', 'outputs.c',
    'program.c', 'queue.c', 'result.c', 'search.c',
    c_args: '-DINSTALLED_PROGRAMS="@0@"'.format(get_option('prefix') / get_option('bindir')),
    dependencies: core.partial_dependency(compile_args: true, includes: true, sources: true))

exports = meson.current_source_dir() / (is_macos ? 'exports.txt' : 'exports.map')
link_flags = [(is_macos ? '-Wl,-exported_symbols_list,' : '-Wl,--version-script=') + exports]
if not is_macos and not is_windows
    link_flags += '-Wl,-z,nodelete' # The vendors' libraries that it has opened may still call back into it.
endif
shared_options = {'link_whole': api_library, 'dependencies': core, 'link_args': link_flags, 'link_depends': exports,
                  'install': true}

package_sources = files('package/games.c', 'package/review.c')

# A wheel has only the copy in python/leeward.
if is_wheel
    subdir_done()
endif

shared_leeward = shared_library('leeward', soversion: 0, kwargs: shared_options)

if is_macos or is_windows
    static_leeward = static_library('leeward', link_whole: [api_library] + core_libraries, install: true)
else
    # An archive has no list of exports. So it holds one object, in which all other names are made local.
    tools = []
    foreach name : ['objcopy', 'ar']
        tools += run_command(cc.cmd_array(), '-print-prog-name=' + name, check: true).stdout().strip()
    endforeach
    static_leeward = custom_target('libleeward.a', input: [api_library] + core_libraries, output: 'libleeward.a',
        command: [python, files('../../tools/merge_archives.py'), '@OUTPUT@', tools, '@INPUT@', '--', cc.cmd_array()],
        install: true, install_dir: get_option('libdir'))
endif

install_headers('leeward.h')
private_libraries = ['-lm', '-pthread']
if is_windows
    private_libraries += ['-lbcrypt', '-lwininet', '-lwinmm']
elif not is_macos
    private_libraries += '-ldl'
endif
# They are named as libraries and not as packages, or a user of the shared one would need their headers too.
import('pkgconfig').generate(name: 'leeward', description: 'A chess engine for the nets of Leela Chess Zero',
                             libraries: ['-L${libdir}', '-lleeward'],
                             libraries_private: ['-lz', '-lprotobuf-c'] + private_libraries)

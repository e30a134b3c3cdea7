# Without the option they are only compiled, so that they stay in step with the code.
if is_windows
    subdir_done()
endif
targets = ['backend_options', 'book', 'checkpoint', 'config', 'graph', 'onnx', 'position', 'review', 'uci', 'weights']
fuzz_support = static_library('support', 'support.c', dependencies: core, build_by_default: false)
fuzzers = []
foreach name : targets
    if get_option('fuzzers')
        fuzzers += executable(name, name + '.c', dependencies: core, link_with: fuzz_support,
                              link_args: '-fsanitize=fuzzer', build_by_default: false)
    else
        fuzzers += static_library(name, name + '.c', dependencies: core, build_by_default: false)
    endif
endforeach
alias_target('fuzzers', fuzzers)

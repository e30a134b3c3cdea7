proto_sources = custom_target('weights.pb-c',
    input: 'weights.proto',
    output: ['weights.pb-c.c', 'weights.pb-c.h'],
    command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])

# Generated code is not held to our warnings.
proto_library = static_library('proto', proto_sources, dependencies: dependencies,
                               override_options: ['warning_level=0', 'werror=false'], c_args: '-w')

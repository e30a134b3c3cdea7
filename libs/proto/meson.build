proto_sources = []
proto_headers = []
foreach name : ['onnx', 'weights']
    generated = custom_target(name + '.pb-c',
        input: name + '.proto',
        output: [name + '.pb-c.c', name + '.pb-c.h'],
        command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])
    proto_sources += generated
    proto_headers += generated[1]
endforeach

# Generated code is not held to our warnings.
proto_library = static_library('proto', proto_sources, dependencies: dependencies,
                               override_options: ['warning_level=0', 'werror=false'], c_args: '-w')

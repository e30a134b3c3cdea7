unit_sources += files('test_policy.c', 'test_synthetic.c')
unit_sources += files('test_ceres_outputs.c')
test_programs += executable('ceres_input', 'ceres_input.c', dependencies: core, build_by_default: false)

# The package holds the library and the program. It is whole in the build folder too, for PYTHONPATH.
package = {'install': is_wheel, 'install_dir': site_packages / 'leeward'}

foreach file : ['__init__.py', '__main__.py', '_calls.py', '_games.py', '_native.py', '_positions.py', 'engine.py',
                'errors.py', 'evaluation.py', 'py.typed', 'result.py', 'review.py'] + get_option('wheel_files')
    configure_file(input: file, output: '@PLAINNAME@', copy: true, kwargs: package)
endforeach

shared_library('leeward', package_sources, kwargs: shared_options + package)
executable('leeward', resources, objects: leeward.extract_objects(main_source), dependencies: core, kwargs: package)

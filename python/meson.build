site_packages = is_wheel ? import('python').find_installation().get_install_dir(pure: false) : ''
configure_file(input: '_leeward_command.py', output: '@PLAINNAME@', copy: true, install_dir: site_packages)
subdir('leeward')

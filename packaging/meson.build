if not is_wheel
    install_man('leeward.6')
    install_data('leeward.bash', rename: 'leeward', install_dir: get_option('datadir') / 'bash-completion/completions')
    doc_folder = get_option('datadir') / 'doc/leeward'
    install_data('../README.md', '../LICENSE', install_dir: doc_folder)
    install_subdir('../docs', install_dir: doc_folder)
endif

resources = []
if is_windows
    resources = import('windows').compile_resources('leeward.rc', depend_files: 'leeward.manifest')
endif

# Completion for leeward. It reads the program's own help, so the two always agree.
_leeward() {
    local cur prev words split
    _init_completion -s || return
    local mode=${words[1]} choices
    [[ $COMP_CWORD -gt 1 && $mode != -* ]] || mode=uci
    if [[ $mode == nets && $prev == nets ]]; then
        choices="list get"
    elif [[ $mode == nets ]]; then
        choices=$("$1" nets names)
    elif [[ $split == true || $prev == -[a-z] ]]; then
        choices=$("$1" "$mode" --help | sed -n "s/.* ${prev}[^ =]*\(, --[a-z-]*\)\?=<\(.*, .*\)>.*/\2/p" | head -n 1 | tr -d ,)
        [[ -n $choices ]] || _filedir
    elif [[ $COMP_CWORD -eq 1 && $cur != -* ]]; then
        choices=$("$1" --help | sed -n 's/^  \([a-z0-9]\+\)  .*/\1/p')
    elif [[ $mode == review && $cur != -* ]]; then
        _filedir
    else
        choices=$("$1" "$mode" --help | sed -n 's/^ \+\(-., \)\?--\(\[no-\]\)\?\([a-z0-9-]\+=\?\).*/--\3/p')
    fi
    [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
    [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -F _leeward leeward

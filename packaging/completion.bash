# Bash completion for anyn. The program supplies the words; where it has none, files are offered.
_anyn() {
    local command='' previous=$3
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    # Bash makes three words of --name=value.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "$command" "$previous" "$2" 2> /dev/null)
    COMPREPLY=("${COMPREPLY[@]%%:*}")
}
complete -o default -F _anyn anyn

#compdef anyn
# The program supplies the words; where it has none, files are offered.
local command= previous=$words[CURRENT-1]
local -aU offers
((CURRENT > 2)) && command=$words[2]
compset -P 1 '--*=' && previous=${IPREFIX%=}
offers=(${(f)"$(${~words[1]} --complete "$command" "$previous" "$PREFIX" 2> /dev/null)"})
_describe word offers || _files

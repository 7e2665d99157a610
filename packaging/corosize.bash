# Bash completion for corosize. It reads --help, so it knows every command and option of the installed version.

_corosize() {
  local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} help words
  COMPREPLY=()
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return # What follows is the compiler's.
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | sed -n '/^Subcommands:/I,/^Examples/s/^  \([a-z]\+\).*/\1/p')"
  else
    help=$("$program" "$command" --help 2>/dev/null)
    # Bash splits "--format=te" into three words.
    [[ $current == = ]] && current=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $previous =~ ^--[a-z-]+$ ]]; then
      words=$(sed -n "s/^ .*${previous}[ :][^{ ]*{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
    fi
    if [[ -z $words && $current == -* ]]; then
      words=$(grep -E '^ +-' <<<"$help" | grep -oE -- '[ ,]--?[a-z][a-z-]*' | tr -d ' ,' | sort -u)
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# With nothing to offer, it falls back on file names.
complete -o default -F _corosize corosize

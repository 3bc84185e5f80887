# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. It asks the program for the words.
_gpuvet() {
  local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} words=""
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
  elif [[ $current == -* ]]; then
    words=$("$program" "$command" --help 2>/dev/null | grep -oE '^  (-.,)?--[a-z-]+' | sed 's/.*--/--/')
  elif [[ $previous == --only || $previous == --skip ]]; then
    words=$("$program" list | cut -d ' ' -f 1)
  elif [[ $command == explain ]]; then
    words=$("$program" list --format markdown | sed -n 's/^[#|]* .\([a-z_]*\.[a-z0-9_]*\).*/\1/p')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    words=$("$program" "$command" --help 2>/dev/null |
      sed -n "s/^  $previous [^{]*{\([^}]*\)}.*/\1/p" | tr , ' ')
  fi
  # shellcheck disable=SC2207 # No word has a blank, and zsh has no mapfile.
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _gpuvet gpuvet

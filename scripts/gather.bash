# shellcheck shell=bash
# What gpuvet-slurm and gpuvet-kubernetes share: their common options, and a folder of results.
#
#   FOLDER/nodes.txt     every node that was ever asked
#   FOLDER/results/      the newest result of each
#   FOLDER/logs/         what each printed, or why it gave no result
#   FOLDER/earlier/      results that a later run replaced

folder="" again=false wait_minutes=10 limit_minutes=10 format=text
for_run=()

say() { echo "${0##*/}: $*" >&2; }
refuse() { say "$@"; exit 2; }

common_usage() {
  cat <<'END'
  --output FOLDER   For the results (default: a new folder here). It may hold earlier ones.
  --again           Only the nodes of FOLDER that have no result
  --wait MINUTES    For a busy node to come free (default: 10)
  --limit MINUTES   For a node's run (default: 10). Raise it for a burn-in.
  --format F        Of the verdict, as for `gpuvet fleet`
  -- OPTIONS        For `gpuvet run`. Files that they name must be on the nodes.

Exit codes: 0 pass, 1 fail, 2 wrong call, 3 incomplete, as when a node never answered.
END
}

# Calls the script's own_option NAME VALUE for the rest, and its usage for --help.
read_options() {
  while (($# > 0)); do
    case $1 in
      --) for_run=("${@:2}"); break ;;
      -h | --help) usage; common_usage; exit 0 ;;
      --again) again=true; shift; continue ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      -*) ;;
      *) refuse "'$1' is not an option; see --help" ;;
    esac
    [[ -n ${2:-} ]] || refuse "$1 needs a value; see --help"
    case $1 in
      -o | --output) folder=$2 ;;
      --wait) wait_minutes=$2 ;;
      --limit) limit_minutes=$2 ;;
      --format) format=$2 ;;
      *) own_option "$1" "$2" ;;
    esac
    shift 2
  done
  [[ $wait_minutes =~ ^(0|[1-9][0-9]{0,4})$ && $limit_minutes =~ ^[1-9][0-9]{0,4}$ ]] ||
    refuse "--wait and --limit need whole numbers of minutes"
  [[ $format =~ ^(text|json|html|junit|prometheus|csv|markdown)$ ]] ||
    refuse "--format: there is no '$format'"
  if $again && [[ ! -f $folder/nodes.txt ]]; then
    refuse "--again needs the --output of an earlier run"
  fi
  folder=${folder:-gpuvet-$(date -u +%Y%m%dT%H%M%SZ)-$$}
}

caller_gave_gpu_count() { [[ " ${for_run[*]}" == *" --expect-gpus"* ]]; }

unanswered_nodes() {
  local node
  while read -r node; do
    [[ -e $folder/results/$node.json ]] || echo "$node"
  done <"$folder/nodes.txt"
}

# An old result must not stand in for a node that no longer answers.
expect_nodes() {
  local node
  { mkdir -p -- "$folder"/{results,logs,earlier} && : >>"$folder/nodes.txt"; } ||
    refuse "$folder: cannot be written"
  for node; do
    [[ $node =~ ^[[:alnum:]][[:alnum:]._-]*$ ]] || refuse "'$node' is not a node's name"
  done
  printf '%s\n' "$@" | sort -uV -o "$folder/nodes.txt" - "$folder/nodes.txt"
  for node; do
    [[ ! -e $folder/results/$node.json ]] ||
      mv --backup=numbered -- "$folder/results/$node.json" "$folder/earlier/"
    echo "it was not reached" >"$folder/logs/$node.log"
  done
}

# Keeps what a node sent to FOLDER/logs/NODE.out, if that is a whole result.
take_result() {
  local sent=$folder/logs/$1.out
  if [[ -s $sent ]] && "$GPUVET" show "$sent" --format json --output "$folder/results/$1.json" 2>/dev/null; then
    say "$("$GPUVET" show "$sent" --format line | sed "s/^/$1: /")"
  else
    [[ ! -s $sent ]] || tail -c 2000 "$sent" >>"$folder/logs/$1.log"
  fi
  rm -f -- "$sent"
}

# What gpuvet last complained of, or else the scheduler's first words.
reason_in() {
  local reason
  reason=$(grep '^gpuvet: ' "$1" | tail -1) || reason=$(grep -m 1 -vE '^\[|^$|cpu binding' "$1") || true
  tr -d '[:cntrl:]' <<<"${reason:-it ended without a word}"
}

give_verdict() {
  local status=3 node missing
  mapfile -t missing < <(unanswered_nodes)
  if [[ -n $(ls -A "$folder/results") ]]; then
    status=0
    "$GPUVET" fleet "$folder/results" --expect-nodes "$folder/nodes.txt" --format "$format" || status=$?
  fi
  for node in "${missing[@]}"; do
    say "$node never answered: $(reason_in "$folder/logs/$node.log")"
  done
  say "the results are in $folder"
  ((${#missing[@]} == 0)) ||
    say "to try the ${#missing[@]} without one again, add: --again --output $(printf %q "$folder")"
  exit "$status"
}

# shellcheck shell=bash
# What Slurm knows of a node.

# From a list such as "gpu:a100:4(S:0-1),gpu:t4:2,mps:400".
count_gpus() {
  local entry count=0
  while read -r entry; do
    if [[ $entry =~ ^gpu:(.*:)?([0-9]+)$ ]]; then count=$((count + BASH_REMATCH[2])); fi
  done < <(sed 's/([^)]*)//g; s/,/\n/g' <<<"$1")
  echo "$count"
}

# MIG instances count for Slurm, but are no GPUs on the bus.
whole_gpus() { if [[ $1 =~ [0-9]g\.[0-9]+gb ]]; then echo 0; else count_gpus "$1"; fi; }

# For a program that slurmd starts, which gets almost no environment. Sets node, state, reason,
# gpu_count and site_options.
# shellcheck disable=SC2034 # The callers read them.
read_own_node() {
  local gres settings=${GPUVET_SETTINGS:-/etc/gpuvet/slurm.conf}
  export PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
  # shellcheck disable=SC1090 # The site writes it.
  [[ ! -f $settings ]] || source "$settings"
  node=${SLURMD_NODENAME:-${HOSTNAME%%.*}}
  IFS='|' read -r state gres reason < <(sinfo --all --noheader --Node --nodes "$node" --format '%T|%G|%E') || true
  gpu_count=$(count_gpus "$gres")
  site_options=(--hostname "$node" --format line ${GPUVET_POLICY:+--policy "$GPUVET_POLICY"})
  [[ $(whole_gpus "$gres") == 0 ]] || site_options+=(--expect-gpus "$gpu_count")
}

is_out_of_service() { [[ $state =~ ^(down|drain|fail|inval) ]]; }

note() { logger -t "${0##*/}" -- "$*" 2>/dev/null || true; echo "${0##*/}: $*" >&2; }

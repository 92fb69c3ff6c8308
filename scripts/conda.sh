# shellcheck shell=bash
# For the scripts that need a program from conda-forge. They source common.sh first.

# conda_prefix NAME MICROMAMBA_ARGUMENT...: installs packages in a folder of the cache, unless that
# has been done with the same arguments, and prints its path.
conda_prefix() {
  local prefix=$TENSORPEEK_CACHE/conda-$1
  shift
  if [[ $(cat "$prefix/.complete" 2>/dev/null) != "$*" ]]; then
    if ! has micromamba; then
      echo "Expected micromamba on the PATH, and found none: install it, to get conda-forge's $*" >&2
      return 1
    fi
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/.complete"
  fi
  echo "$prefix"
}

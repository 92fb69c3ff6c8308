# shellcheck shell=bash
# Shared by the other scripts: where things go, and installing what is missing. It must run in the
# bash 3.2 of macOS, which has no mapfile, and takes an empty array for an unset one.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export TENSORPEEK_BUILD=${TENSORPEEK_BUILD:-$root/build}
# shellcheck disable=SC2034  # for the scripts that source this
build=$TENSORPEEK_BUILD
export TENSORPEEK_CACHE=${TENSORPEEK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tensorpeek}
venv=$TENSORPEEK_CACHE/venv

has() { command -v "$1" >/dev/null; }

is_macos() { [[ $(uname) == Darwin ]]; }

cores() { if has nproc; then nproc; else getconf _NPROCESSORS_ONLN; fi; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

update_package_lists() {
  [[ ${lists_updated-} ]] || as_root apt-get update -qq >&2
  lists_updated=yes
}

# The version that apt would install; nothing if there is none.
candidate() { apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]\)/\1/p'; }

need_packages() {
  if ! has apt-get; then
    echo "This needs your distribution's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# Sets $llvm to the version of the LLDB that is installed, or else of the one to install: two
# versions' Python packages conflict. It is empty where there is no apt.
choose_llvm() {
  llvm=
  has apt-get || return 0
  for llvm in {30..14}; do is_installed "lldb-$llvm" && return; done
  update_package_lists
  for llvm in {19..14} {20..30}; do [[ $(candidate "lldb-$llvm") ]] && return; done
  echo "tensorpeek needs LLDB 14 or later, and apt has none" >&2
  return 1
}

# Whether the distribution has a libtorch that is new enough. PyPI's takes several GB.
has_packaged_libtorch() {
  has apt-get || return
  is_installed libtorch-dev || update_package_lists
  dpkg --compare-versions "$(candidate libtorch-dev)" ge 1.13
}

need_formulae() {
  if ! has brew; then
    echo "This needs Homebrew (https://brew.sh), for these formulae: $*" >&2
    return 1
  fi
  local formula missing=()
  for formula; do brew list --versions "$formula" >/dev/null || missing+=("$formula"); done
  ((${#missing[@]})) || return 0
  echo "Installing with Homebrew: ${missing[*]}" >&2
  brew install --quiet "${missing[@]}" >&2
}

# Xcode's LLDB comes without headers, so this uses Homebrew's, which is not on the PATH.
need_macos_build_packages() {
  need_formulae cmake ninja python lldb eigen fmt libpng nlohmann-json tl-expected tomlplusplus
  local lldb prefix
  lldb=$(brew --prefix lldb)
  prefix=$(brew --prefix)
  export LLDB=${LLDB:-$lldb/bin/lldb}
  export CMAKE_PREFIX_PATH=$lldb:$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

# Installs the build's packages, and any others of Debian's that are given. Sets $LLDB.
need_build_packages() {
  if is_macos; then
    need_macos_build_packages
    return
  fi
  choose_llvm
  export LLDB=${LLDB:-lldb${llvm:+-$llvm}}
  need_packages g++ cmake ninja-build binutils python3-dev python3-venv \
    "lldb${llvm:+-$llvm}" "liblldb${llvm:+-$llvm}-dev" libeigen3-dev libexpected-dev libfmt-dev \
    libpng-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev "$@"
}

make_venv() {
  if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Expected Python 3.11 or later, and found $(python3 -V): put a newer python3 first on the PATH" >&2
    return 1
  fi
  python3 -m venv "$venv"
}

# need_requirements NAME...: installs each tests/requirements-NAME.txt in $venv.
need_requirements() {
  local name file
  for name; do
    file=$root/tests/requirements-$name.txt
    cmp -s "$file" "$venv/${file##*/}" && continue
    echo "Installing from PyPI into $venv: $(xargs <"$file")" >&2
    [[ -x $venv/bin/pip ]] || make_venv
    "$venv/bin/pip" install -q --no-compile -r "$file"
    cp "$file" "$venv/"
  done
}

# configure_in DIRECTORY PRESET [CMAKE_OPTION]...
configure_in() { cmake -S "$root" -B "$1" --preset "$2" --log-level=WARNING "${@:3}" >/dev/null; }

# build_in DIRECTORY PRESET [CMAKE_OPTION]...
build_in() {
  configure_in "$@"
  cmake --build "$1" --parallel "$(cores)"
}

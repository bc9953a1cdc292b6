# shellcheck shell=bash
# Installing what a task needs. Sourced by tools/dev, tools/lint and .ci/run.

installed_something=

has_header() { printf '#include <%s>\n' "$1" | "${CXX:-c++}" -std=c++17 -x c++ -E - >/dev/null 2>&1; }

# Whether a Debian package, or the same thing from elsewhere, is here.
has_package() {
  if dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; then
    return 0
  fi
  case $1 in
    g++) command -v "${CXX:-c++}" >/dev/null ;;
    libyaml-dev) has_header yaml.h ;;
    catch2) has_header catch2/catch_test_macros.hpp || has_header catch2/catch.hpp ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    *) type -P "$1" >/dev/null ;;
  esac
}

# Installs the missing ones with apt, and says so first. Where it cannot, it names them and carries on: CMake
# builds what it can without them.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! command -v apt-get >/dev/null; then
    echo "tputopo: please install these (Debian's names): ${missing[*]}" >&2
    return 0
  fi
  echo "tputopo: installing with apt: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  if "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null; then
    # shellcheck disable=SC2034 # Read by tools/dev.
    installed_something=yes
  else
    echo "tputopo: apt failed; please install: ${missing[*]}" >&2
  fi
}

# Prints the folder of a conda-forge environment with these packages, and makes it the first time.
conda_environment() {
  local directory
  directory=${XDG_CACHE_HOME:-$HOME/.cache}/tputopo/$1-$(cksum <<<"${*:2}" | cut -d ' ' -f 1)
  if [[ ! -f $directory/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "tputopo: please install micromamba, which fetches these from conda-forge: ${*:2}" >&2
      return 1
    fi
    echo "tputopo: installing from conda-forge into $directory: ${*:2}" >&2
    rm -rf "$directory"
    micromamba create --quiet --yes --prefix "$directory" --override-channels --channel conda-forge "${@:2}" >&2 || return
    touch "$directory/.complete"
  fi
  echo "$directory"
}

# shellcheck shell=bash
# Installing what a task needs. The scripts in tools/, tests/ and .ci/ source it.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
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

# Installs the missing ones with apt, and says so first. Where it cannot, it names them and carries on, since CMake
# builds what it can without them. In .ci/run and .ci/full it fails.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! command -v apt-get >/dev/null; then
    echo "tputopo: please install these (Debian's names): ${missing[*]}" >&2
    [[ -z ${TPUTOPO_LEFT_OUT:-} ]]
    return
  fi
  echo "tputopo: installing with apt: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  if "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null; then
    # shellcheck disable=SC2034 # Read by tools/dev.
    installed_something=yes
  else
    echo "tputopo: apt failed; please install: ${missing[*]}" >&2
    [[ -z ${TPUTOPO_LEFT_OUT:-} ]]
  fi
}

# What follows "# KEY: " in a lock file.
lock_setting() { printf '%s\n' "$(sed -n "s/^# $2: //p" "$1")"; }

# Takes a folder, a platform that is empty for this machine's, and micromamba's other arguments.
conda_create() {
  if ! command -v micromamba >/dev/null; then
    echo "tputopo: please install micromamba, which fetches packages from conda-forge" >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$1" ${2:+--platform "$2"} --override-channels --channel conda-forge "${@:3}" >&2
}

pip_install() { "$1/bin/python" -m pip install --quiet --root-user-action=ignore "${@:2}" >&2; }

lock_of() { echo "${TPUTOPO_LOCKS:-$checkout/tools/environments}/$1.txt"; }

# Prints the folder of the environment that a lock file pins, and makes it the first time.
environment() {
  local lock directory from_conda from_pypi
  lock=$(lock_of "$1")
  directory=${XDG_CACHE_HOME:-$HOME/.cache}/tputopo/$1-$(grep -v '^#' "$lock" | cksum | cut -d ' ' -f 1)
  if [[ ! -f $directory/.complete ]]; then
    echo "tputopo: installing the packages of $lock into $directory" >&2
    mapfile -t from_conda < <(grep -v -e '^#' -e == "$lock")
    mapfile -t from_pypi < <(grep -v '^#' "$lock" | grep '==')
    rm -rf "$directory"
    conda_create "$directory" "$(lock_setting "$lock" platform)" "${from_conda[@]}" || return
    ((${#from_pypi[@]} == 0)) || pip_install "$directory" --no-deps --ignore-requires-python "${from_pypi[@]}" || return
    touch "$directory/.complete"
  fi
  echo "$directory"
}

# libtpu is under Google's own terms, and some indexes do not serve it. TPUTOPO_WITHOUT_LIBTPU=1 does without.
wants_libtpu() { [[ -z ${TPUTOPO_WITHOUT_LIBTPU:-} ]]; }

# As environment, with the libtpu that its JAX asks for.
environment_with_libtpu() {
  local prefix
  prefix=$(environment "$1") || return
  if wants_libtpu && ! pip_install "$prefix" "jax[tpu]==$(sed -n 's/^jax==//p' "$(lock_of "$1")")"; then
    echo "tputopo: libtpu could not be installed; to leave out the tests that load it, set TPUTOPO_WITHOUT_LIBTPU=1" >&2
    return 1
  fi
  echo "$prefix"
}

# Says that something is not tested, and keeps that for the last line of .ci/run or .ci/full.
leave_out() {
  echo "=== left out: $1" >&2
  echo "$1" >>"${TPUTOPO_LEFT_OUT:-/dev/null}"
}

# Prints the test modules of the current folder. Without libtpu it leaves out the one that is named.
test_modules() {
  if wants_libtpu; then
    printf '%s\n' test_*.py
  else
    leave_out "${PWD#"$checkout"/}/$1 (TPUTOPO_WITHOUT_LIBTPU is set)"
    printf '%s\n' test_*.py | grep -vxF "$1"
  fi
}

# Runs Go on one of our modules, with flags that halve the time of a first build.
go_in() {
  local prefix
  prefix=$(environment go) || return
  (cd "$1" && PATH=$prefix/bin:$PATH CGO_ENABLED=0 GOTOOLCHAIN=local go "$2" -gcflags='all=-N -l -dwarf=false' "${@:3}")
}

# Makes dist/, unless it is newer than all that goes into it.
fresh_dist() {
  local sums=$checkout/dist/SHA256SUMS
  [[ -f $sums && -z $(find "$checkout"/{include,toolkit,cli,tools,bindings,cmake,CMakeLists.txt,pyproject.toml} -type f -newer "$sums" -print -quit) ]] ||
    "$checkout/tools/dist" >&2
}

# Installs this checkout's wheel in the environment at a folder, and prints its python.
installed_wheel() {
  fresh_dist || return
  pip_install "$1" --force-reinstall --no-index --only-binary :all: --find-links "$checkout/dist" tputopo || return
  echo "$1/bin/python"
}

# Runs a command with nothing but loopback, so that no client can reach a metadata server or any other host, and with
# processes of its own, so that no daemon outlives it.
fenced() {
  local as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  timeout --signal=KILL 900 unshare "${as_root[@]}" --net --uts --pid --fork --mount-proc --kill-child sh -ec \
    'ip link set lo up; hostname localhost; "$@"' sh "$@"
}

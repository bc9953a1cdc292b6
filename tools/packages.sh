# shellcheck shell=bash
# Installing what a task needs. Sourced by tools/dev, tools/lint and .ci/run.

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

environment_folder() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/tputopo/$1-$(cksum <<<"${*:2}" | cut -d ' ' -f 1)"; }

# Prints the folder of a conda-forge environment with these packages, and makes it the first time.
conda_environment() {
  local directory
  directory=$(environment_folder "$@")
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

clients_environment() {
  conda_environment clients python=3.12 jax=0.10 'jaxlib=*=cpu*' requests accelerate 'pytorch=*=cpu*' kubernetes-client docker-compose
}

conda_python() { conda_environment "python$1" "python=$1" pip; }

# As conda_environment, for packages from PyPI on one version of Python.
pip_environment() {
  local directory python
  directory=$(environment_folder "$@")
  if [[ ! -f $directory/.complete ]]; then
    python=$(conda_python "$2")/bin/python || return
    echo "tputopo: installing from PyPI into $directory: ${*:3}" >&2
    "$python" -m venv --clear "$directory" || return
    "$directory/bin/python" -m pip install --quiet "${@:3}" >&2 || return
    touch "$directory/.complete"
  fi
  echo "$directory"
}

# libtpu is under Google's own terms, and some indexes do not serve it.
index_has_libtpu() {
  "$(conda_python 3.10)/bin/python" -m pip index versions libtpu >/dev/null 2>&1
}

jax_requirement() { if index_has_libtpu; then echo 'jax[tpu]'; else echo jax; fi; }

# Prints the test modules of the current folder. Where there is no libtpu, it says so and leaves out the one named.
test_modules() {
  if index_has_libtpu; then
    printf '%s\n' test_*.py
  else
    echo "=== NOT RUN: $1, because the package index does not serve libtpu" >&2
    printf '%s\n' test_*.py | grep -vxF "$1"
  fi
}

# The oldest Python that the package supports, with what tests and lints it. That gets the oldest libtpu too.
python_environment() { pip_environment tests 3.10 nanobind pytest mypy pre-commit "$(jax_requirement)"; }

# The newest JAX, with its libtpu.
newest_environment() { pip_environment libtpu 3.13 "$(jax_requirement)" requests; }

# Only for its JobSet, so without JAX and the rest that it needs to run.
pathways_environment() {
  local prefix
  prefix=$(pip_environment pathways 3.13 kubernetes pyyaml) || return
  "$prefix/bin/python" -m pip install --quiet --no-deps pathwaysutils==0.1.13 >&2 || return
  echo "$prefix"
}

# Runs Go on one of our modules, with flags that halve the time of a first build.
go_in() {
  local prefix
  prefix=$(conda_environment go go-nocgo) || return
  (cd "$1" && PATH=$prefix/bin:$PATH CGO_ENABLED=0 GOTOOLCHAIN=local go "$2" -gcflags='all=-N -l -dwarf=false' "${@:3}")
}

# Without its dependencies, because PyPI's torch brings gigabytes for GPUs.
torch_xla_environment() {
  local prefix
  prefix=$(conda_environment torch-xla python=3.11 'pytorch=2.9.*=cpu_generic*' numpy pyyaml requests absl-py pip) || return
  "$prefix/bin/python" -m pip install --quiet --root-user-action=ignore --no-deps torch-xla==2.9.0 >&2 || return
  echo "$prefix"
}

# Only for their tables, so without what they need to run.
launchers_environment() { pip_environment launchers 3.13 --no-deps --ignore-requires-python xpk==1.16.0 maxtext==0.2.7 ray==2.61.0; }

# A compiler for x86_64 or aarch64 whose programs need only glibc 2.17.
portable_toolchain() {
  local platform=linux-${1/x86_64/64}
  conda_environment "portable-$1" "gxx_$platform=14" "sysroot_$platform=2.17" yaml
}

dist_tools_environment() { pip_environment dist 3.13 build scikit-build-core nanobind auditwheel patchelf abi3audit; }

# Makes dist/, unless it is newer than all that goes into it.
fresh_dist() {
  local sums=$checkout/dist/SHA256SUMS
  [[ -f $sums && -z $(find "$checkout"/{include,toolkit,tools,bindings,cmake,CMakeLists.txt,pyproject.toml} -type f -newer "$sums" -print -quit) ]] ||
    "$checkout/tools/dist" >&2
}

# Installs this checkout's wheel in the environment that a function prints, and prints its python.
installed_python_package() {
  local prefix
  prefix=$("$1") || return
  fresh_dist || return
  "$prefix/bin/python" -m pip install --quiet --force-reinstall --no-index --only-binary :all: --find-links "$checkout/dist" tputopo >&2 || return
  echo "$prefix/bin/python"
}

# Runs a command with nothing but loopback, so that no client can reach a metadata server or any other host, and with
# processes of its own, so that no daemon outlives it.
fenced() {
  local as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  timeout --signal=KILL 900 unshare "${as_root[@]}" --net --uts --pid --fork --mount-proc --kill-child sh -ec \
    'ip link set lo up; hostname localhost; "$@"' sh "$@"
}

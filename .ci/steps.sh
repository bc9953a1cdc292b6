# shellcheck shell=bash
# What .ci/run and .ci/full share. They source it from the top of the checkout.

# shellcheck source=tools/packages.sh
source tools/packages.sh

TPUTOPO_LEFT_OUT=$(mktemp)
export TPUTOPO_LEFT_OUT
trap 'rm -f "$TPUTOPO_LEFT_OUT"' EXIT

corpus=$PWD/../shared/reference/configs
[[ ! -d $corpus ]] || export TPUTOPO_CONFIG_CORPUS=$corpus

step() {
  echo "=== $* (at ${SECONDS}s)"
  "$@"
}

# The build that users get. Under TPUTOPO_STRICT a warning fails it, and so does a package that the tests lack.
configure() {
  need git g++ make cmake libyaml-dev catch2 libbenchmark-dev python3 strace
  step cmake --preset dev -DTPUTOPO_STRICT=ON
}

# ASan cannot place its shadow memory under every kernel's address randomisation.
sanitized_tests() {
  need clang libclang-rt-dev util-linux
  TPUTOPO_PRESET=sanitize step setarch -R tools/dev test "$@"
}

# Prints the last line, which starts with the words that it is given.
conclude() {
  local left_out
  left_out=$(sort -u "$TPUTOPO_LEFT_OUT" | paste -sd ';' | sed 's/;/; /g')
  echo "=== $1 in ${SECONDS}s. Left out: ${left_out:-nothing}"
}

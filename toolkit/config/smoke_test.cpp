// The smoke test of the scripts and the manifests.
#include "config/common.hpp"
#include "hosts/worker_map.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::string smoke_test(const Slice& slice, int slices) {
  // The counts are flags, so that `retarget` finds them.
  return concat(
      {R"sh(has() { python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))"; }
add_jax() { python3 -m pip install --quiet "$@" "jax[tpu]"; }
if has jax; then
  :
elif has libtpu; then
  # That libtpu may belong to PyTorch, so JAX gets a folder of its own.
  own=$HOME/.cache/jax-smoke-test
  export PYTHONPATH="$own${PYTHONPATH:+:$PYTHONPATH}"
  has jax || add_jax --target "$own" || exit
else
  # A system Python may take packages only for this user.
  add_jax || add_jax --target "$(python3 -m site --user-site)" || exit
fi
python3 -c ")sh",
       worker_map_program, R"sh(
import sys
devices, slices = (int(flag.split('=')[1]) for flag in sys.argv[1:])
found = jax.device_count(), jax.local_devices()[0].platform
if found != (devices * slices, 'tpu'):
    sys.exit('The smoke test found %d %s devices, and not %d TPU devices.' % (*found, devices * slices))
" --slice-devices=)sh",
       slice.devices(), " --slices=", slices});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

// Logical meshes: a slice's devices on named axes, in JAX's order or in rings.
#pragma once

#include "tputopo/mesh/layout.hpp"
#include "tputopo/mesh/make_mesh.hpp"
#include "tputopo/slice.hpp"

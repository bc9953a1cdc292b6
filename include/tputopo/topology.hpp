// All of tputopo. A program that only looks slices up can include <tputopo/slice.hpp> and compile faster.
#pragma once

#include "tputopo/check.hpp"
#include "tputopo/dialects.hpp"
#include "tputopo/env.hpp"
#include "tputopo/mesh.hpp"
#include "tputopo/slice.hpp"

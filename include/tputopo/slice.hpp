// Slices: names, sizes, bounds and devices. All constexpr, with no allocation and no <string>.
#pragma once

#include "tputopo/core/holds.hpp"
#include "tputopo/slice/catalog.hpp"
#include "tputopo/slice/devices.hpp"
#include "tputopo/slice/gke.hpp"
#include "tputopo/slice/literals.hpp"
#include "tputopo/slice/parse.hpp"
#include "tputopo/slice/slice.hpp"
#include "tputopo/version.hpp"

// Which slice a machine belongs to, from values that the caller has gathered. It does no I/O.
#pragma once

#include "tputopo/detect/detect_from.hpp"
#include "tputopo/env.hpp"

// What launchers need beside a slice: each tool's own names, and the facts of a generation. All constexpr.
#pragma once

#include "tputopo/dialects/generation_facts.hpp"
#include "tputopo/dialects/names.hpp"
#include "tputopo/slice.hpp"

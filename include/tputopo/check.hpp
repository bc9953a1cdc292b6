// Checks: of what a cluster config states, of one environment, and of a job's environments together.
#pragma once

#include "tputopo/check/cluster.hpp"
#include "tputopo/check/dump_reader.hpp"
#include "tputopo/check/environment.hpp"
#include "tputopo/check/together.hpp"
#include "tputopo/core/owning_result.hpp"
#include "tputopo/slice.hpp"

// Environments: from a job to a plan, from a plan to each process's block, and from a block to text.
#pragma once

#include "tputopo/env/format.hpp"
#include "tputopo/env/job.hpp"
#include "tputopo/env/job_spec.hpp"
#include "tputopo/env/plan.hpp"
#include "tputopo/env/tiling.hpp"
#include "tputopo/slice.hpp"

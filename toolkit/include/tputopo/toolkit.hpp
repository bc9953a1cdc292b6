// All of tputopo::toolkit: what tputopo knows of other tools' files. No function in it prints, and none
// throws anything but std::bad_alloc.
#pragma once

#include "tputopo/toolkit/checks.hpp"
#include "tputopo/toolkit/config.hpp"
#include "tputopo/toolkit/doctor.hpp"
#include "tputopo/toolkit/edits.hpp"
#include "tputopo/toolkit/hosts.hpp"
#include "tputopo/toolkit/jobs.hpp"
#include "tputopo/toolkit/json.hpp"
#include "tputopo/toolkit/platform.hpp"
#include "tputopo/topology.hpp"

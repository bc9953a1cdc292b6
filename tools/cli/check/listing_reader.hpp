// Reading a pasted listing of JAX devices.
#pragma once

#include <string_view>

#include "tputopo/check/listing.hpp"

namespace tputopo::cli {

/// Every TpuDevice(id=0, ...) and TPU_0(process=0,(0,0,0,0)) in the text, whatever stands around them.
detail::Listing read_listing(std::string_view text);

}  // namespace tputopo::cli

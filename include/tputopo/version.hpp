// The one source of the version: CMake reads it from here.
#pragma once

#include <string_view>

namespace tputopo {

/// The release of this copy of the library, as MAJOR.MINOR.PATCH.
inline constexpr std::string_view version = "0.1.0";

}  // namespace tputopo

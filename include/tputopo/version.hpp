// The one source of the version: CMake reads it from here.
#pragma once

#include <string_view>

// Every name lives in an inline namespace of its release. Without it the loader would merge the tables of two
// releases that meet in one process.
#define TPUTOPO_BEGIN_NAMESPACE \
  namespace tputopo {           \
  inline namespace v0_3_0 {
#define TPUTOPO_END_NAMESPACE \
  }                           \
  }

TPUTOPO_BEGIN_NAMESPACE

/// The release of this copy of the library, as MAJOR.MINOR.PATCH.
inline constexpr std::string_view version = "0.3.0";

// Declared here first, so that a later `namespace tputopo::detail` extends this release's.
namespace detail {}

TPUTOPO_END_NAMESPACE

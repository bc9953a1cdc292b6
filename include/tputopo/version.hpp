// The one source of the version: CMake and the Python package read it from here.
#pragma once

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "tputopo needs C++17 or later; compile with -std=c++17"
// A missing file ends the compilation. After #error alone, thousands of other errors would follow.
#include <tputopo needs C++17>
#endif

#include <string_view>

/// The release as one number, for `#if`: major * 10000 + minor * 100 + patch.
#define TPUTOPO_VERSION 400

// Every name lives in an inline namespace of its release. Without it the loader would merge the tables of two
// releases that meet in one process. Open `detail` inside it too: clang takes `namespace tputopo::detail` for
// a new namespace, which has no version.
#define TPUTOPO_BEGIN_NAMESPACE \
  namespace tputopo {           \
  inline namespace v0_4_0 {
#define TPUTOPO_END_NAMESPACE \
  }                           \
  }

TPUTOPO_BEGIN_NAMESPACE

/// The release of this copy of the library, as MAJOR.MINOR.PATCH.
inline constexpr std::string_view version = "0.4.0";

TPUTOPO_END_NAMESPACE

// One file through its reader and its rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tputopo/check/together.hpp"

namespace tputopo::cli {

/// Its facts view its own members, so it stays where it is made.
struct CheckedFile {
  /// Fails if the text is binary, broken YAML, or past a limit.
  CheckedFile(std::string_view file_name, std::string content, const std::optional<Slice>& supplied,
              detail::Findings blank);
  CheckedFile(const CheckedFile&) = delete;
  CheckedFile& operator=(const CheckedFile&) = delete;
  ~CheckedFile() = default;

  std::string_view name;
  std::string text;
  detail::Findings findings;
  Dump dump;
  /// Set if the file is the environment of a TPU process.
  std::optional<detail::EnvironmentFacts> facts;
};

}  // namespace tputopo::cli

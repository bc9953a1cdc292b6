// Telling the language of a text.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Language {
  environment,
  log,
  yaml,
  shell,
  terraform,
  markdown,
  make,
  notebook,
  dockerfile,
  snapshots,
  source,
  binary
};

/// By the ending of a file, or the label of a fence.
std::optional<Language> language_named(std::string_view name);

/// Whether a path is surely that of a log, and whether it may be.
bool has_log_ending(std::string_view path);
bool is_named_as_log(std::string_view path);

/// By the name of its file where that settles it, and else by its content.
Language language_of_file(std::string_view text, std::string_view name);
/// The same for a fenced block, by the word after its fence.
Language language_of_fence(std::string_view text, std::string_view label);

}  // namespace detail
TPUTOPO_END_NAMESPACE

// One file, with what its readers and the rules have found.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "check/places.hpp"
#include "check/rules/context.hpp"
#include "source/sources.hpp"
#include "source/uses.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct CheckedFile {
  CheckedFile(std::string file_path, std::string_view how_to_supply)
      : path(std::move(file_path)), facts(display_name(path)), diagnostics(how_to_supply) {}

  void set_text(std::string text, SavedForm form = {}) {
    sources =
        std::make_unique<Sources>(std::make_shared<const SourceFile>(path, std::move(text), std::move(form)));
  }

  std::string path;
  Facts facts;
  Diagnostics diagnostics;
  std::unique_ptr<Sources> sources;
  Places places;
  Uses uses{path};
  std::vector<ResolvedSlice> statements;
};

using CheckedFiles = std::vector<CheckedFile*>;

}  // namespace detail
TPUTOPO_END_NAMESPACE

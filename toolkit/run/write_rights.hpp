// Which files may be edited. Reading a file is no right to write it.
#pragma once

#include <map>
#include <string>

#include "run/inputs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A log, a backup, or what a tool has printed of something that exists. No edit can change what it tells of.
bool is_record(const InputFile& file);

class WriteRights {
 public:
  WriteRights(const InputFiles& files, const Roots& roots);

  /// Why a text that `reader` has read must stay as it is; empty if it may be edited.
  const std::string& obstacle_to(const SourceFile& source, const InputFile& reader);

 private:
  [[nodiscard]] const char* find_obstacle(const SourceFile& source, const InputFile& reader) const;

  std::map<std::string, bool> is_named_;          ///< For the files of the run, by their real paths.
  std::map<std::string, const InputFile*> read_;  ///< The same.
  std::map<const SourceFile*, std::string> obstacles_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE

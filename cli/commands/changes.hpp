// What `check --fix` and `retarget` do with the changes that the toolkit plans.
#pragma once

#include "io/failure.hpp"
#include "io/staged_files.hpp"
#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

inline Option exclude_option() {
  return {"exclude",
          "GLOB",
          "In a folder, leave out what matches, as in a .gitignore; may be repeated",
          {},
          true};
}

inline void write_changes(const Changes& changes) {
  StagedFiles files;
  for (const FileChange& change : changes.files) files.stage(change.file, change.after, change.before);
  files.publish();
  for (const FileChange& change : changes.files) tell("note", {"changed ", change.file});
}

inline void tell_chores(const Changes& changes) {
  for (const Chore& chore : changes.left)
    tell(name_of(chore.severity),
         {chore.file, ":", chore.where.line, ":", chore.where.column, ": ", chore.message});
}

}  // namespace tputopo::cli

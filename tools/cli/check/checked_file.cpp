#include "check/checked_file.hpp"

#include "check/document.hpp"
#include "check/file_kind.hpp"
#include "check/listing_reader.hpp"
#include "io/input.hpp"
#include "tputopo/check/dump_reader.hpp"

namespace tputopo::cli {

CheckedFile::CheckedFile(std::string_view file_name, std::string content,
                         const std::optional<Slice>& supplied, detail::Findings blank)
    : name(file_name), text(std::move(content)), findings(std::move(blank)) {
  const FileKind kind = kind_of_file(text);
  if (kind == FileKind::binary)
    fail({display_name(name), " is not text; give an environment, a YAML or JSON file, or a device listing"});
  if (kind == FileKind::listing) detail::check_listing(read_listing(text), supplied, findings);
  if (kind == FileKind::yaml) dump = check_yaml(text, display_name(name), supplied, findings);
  if (kind == FileKind::environment) {
    dump = read_dump(text);
    facts = detail::check_environment(dump, supplied, findings);
  } else {
    detail::Findings already_reported;
    facts.emplace(dump, supplied, already_reported);
  }
  if (!facts->about_tpus()) facts.reset();
}

}  // namespace tputopo::cli

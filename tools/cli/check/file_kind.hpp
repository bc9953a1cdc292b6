// Telling the kind of a file from its content.
#pragma once

#include <string_view>

namespace tputopo::cli {

enum class FileKind { environment, yaml, listing, binary, other };

FileKind kind_of_file(std::string_view text);

}  // namespace tputopo::cli

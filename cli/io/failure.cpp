#include "io/failure.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace tputopo::cli {

void fail(detail::Pieces message) { throw Failure{concat(message)}; }

void fail_with_errno(detail::Pieces action) {
  const char* reason = std::strerror(errno);
  fail({concat(action), ": ", reason});
}

void tell(std::string_view kind, detail::Pieces message) {
  const std::string line = concat({"tputopo: ", kind, ": ", printable(concat(message)), "\n"});
  static_cast<void>(std::fwrite(line.data(), 1, line.size(), stderr));
}

}  // namespace tputopo::cli

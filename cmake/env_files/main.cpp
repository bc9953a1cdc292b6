// As much of `tputopo env SLICE --out-dir DIR` as needs only the headers: --hosts, --profile and --format.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <tputopo/env.hpp>

namespace {

using namespace tputopo;

[[noreturn]] void fail(const std::string& message) {
  static_cast<void>(std::fprintf(stderr, "tputopo: error: %s\n", message.c_str()));
  std::exit(2);
}

template <class T>
T value_or_fail(Result<T> result) {
  if (!result) fail(result.error().message());
  return *std::move(result);
}

void write_whole(const std::string& path, const std::string& text) {
  const std::string staged = path + ".new";
  std::FILE* file = std::fopen(staged.c_str(), "wb");
  const bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr && std::fclose(file) == 0 && written && std::rename(staged.c_str(), path.c_str()) == 0)
    return;
  static_cast<void>(std::remove(staged.c_str()));
  fail("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 3) fail("only tputopo_add_env_files runs this program");
  std::map<std::string, std::string> options{{"--profile", "host"}, {"--format", "sh"}};
  for (int i = 3; i + 1 < argc; i += 2) options[argv[i]] = argv[i + 1];

  JobSpec spec{value_or_fail(parse(argv[2])), value_or_fail(parse_profile(options["--profile"]))};
  for (detail::Fields hosts{options["--hosts"], ','}; !hosts.done() && !options["--hosts"].empty();)
    spec.hosts.emplace_back(detail::address_of_endpoint(detail::trim(hosts.next())));
  const Format format = value_or_fail(parse_format(options["--format"]));
  const Plan plan = value_or_fail(spec.plan());
  for (const Block& block : plan.blocks())
    write_whole(options["--out-dir"] + "/" + file_name_of(block.process(), format),
                value_or_fail(to_string(block, format)));
  for (const Note& note : plan.notes())
    static_cast<void>(std::fprintf(stderr, "tputopo: note: %s\n", note.text().c_str()));
}

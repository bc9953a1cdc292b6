// The public checks.
#include <algorithm>

#include "run/checker.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Runs `add` on a Checker, and keeps its reports. A file that cannot be read, and has no other error, is a
/// failure.
PathReport collect(const CheckOptions& options, const std::function<void(Checker&)>& add) {
  PathReport all;
  Checker checker{options, [&](const FileReport& report) {
                    if (!report.has_errors()) require(report.error);
                    all.files.push_back(report);
                  }};
  add(checker);
  checker.finish();
  return all;
}

}  // namespace

}  // namespace detail

Verdict PathReport::verdict() const {
  const auto any = [&](Verdict wanted) {
    return std::any_of(files.begin(), files.end(),
                       [&](const Report& file) { return file.verdict() == wanted; });
  };
  if (any(Verdict::inconsistent)) return Verdict::inconsistent;
  return any(Verdict::consistent) ? Verdict::consistent : Verdict::unknown;
}

bool PathReport::has(std::string_view code) const {
  detail::require_finding_code(code);
  return std::any_of(files.begin(), files.end(), [&](const Report& file) { return file.has(code); });
}

Result<Report> check_text(std::string_view text, std::string_view name, const CheckOptions& options) {
  return detail::guarded([&]() -> Report { return detail::value_of(report_on_text(text, name, options)); });
}

Result<FileReport> report_on_text(std::string_view text, std::string_view name, const CheckOptions& options) {
  return detail::guarded([&]() -> FileReport {
    return detail::collect(options, [&](detail::Checker& checker) { checker.add_text(text, name); })
        .files.front();
  });
}

Result<FileReport> diagnose(const HostSnapshot& host, const std::vector<std::string>& ignore) {
  return detail::guarded([&] {
    detail::require_codes(ignore);
    detail::InputFile file{host.name.empty() ? "this host" : host.name, {}};
    const std::optional<Slice> no_slice;
    detail::RuleContext context{file.diagnostics, no_slice, std::vector<detail::ResolvedSlice>(1)};
    detail::check_hosts({{{host, {}, 0}}}, context);
    file.statements = std::move(context.statements);
    return detail::report_of(file, ignore, {});
  });
}

Result<PathReport> check_path(std::string_view path, const CheckOptions& options) {
  return check_paths({std::string{path}}, options);
}

Result<PathReport> check_paths(const std::vector<std::string>& paths, const CheckOptions& options) {
  return detail::guarded([&] {
    return detail::collect(options, [&](detail::Checker& checker) {
      for (const std::string& path : paths) checker.add_path(path);
    });
  });
}

std::optional<Error> check_each(const std::vector<std::string>& paths, const CheckOptions& options,
                                const std::function<void(const FileReport&)>& visit) {
  try {
    detail::Checker checker{options, visit};
    for (const std::string& path : paths) checker.add_path(path);
    checker.finish();
  } catch (const detail::Failure& failure) {
    return failure.error;
  }
  return std::nullopt;
}

TPUTOPO_END_NAMESPACE

// The images that hosts boot, and the runtime versions of the Cloud TPU API.
#include <algorithm>
#include <functional>

#include "check/rules/rules.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A word of an image's name, as "tpuv5" in v2-alpha-tpuv5-lite, less its prefix; empty if it is no
/// generation. The "v2" at the start is that of the API.
std::string_view generation_in(std::string_view word) {
  const bool has_prefix = strip_prefix(word, "tpu");
  const bool is_one = (strip_prefix(word, "v") || has_prefix) && !word.empty() && word.size() < 3 &&
                      word[0] >= '4' && word[0] <= '9';
  return is_one ? word : std::string_view{};
}

/// True after a warning. `right` is an image for this generation.
bool is_named_for_another(const StatedText& image, const GenerationRow& row, std::string_view right,
                          Findings& findings) {
  if (!image) return false;
  bool names_any = false;
  bool names_ours = false;
  Fields words{image->substr(image->rfind('/') + 1), '-'};
  for (words.next(); !words.done();) {
    const std::string_view named = generation_in(words.next());
    names_any = names_any || !named.empty();
    names_ours = names_ours || (!named.empty() && contains(row.name, named));
  }
  if (!names_any || (names_ours && (!contains(*image, "-lite") || contains(row.prefix, "lite"))))
    return false;
  findings.warning(Code::runtime_version, image.where, {describe(image)},
                   {"that image is named for another generation than ", row.name},
                   {"write ", right.empty() ? "one for this generation" : right});
  return true;
}

/// An image stays unless it is wrong, or is the usual one of a generation that the slice moves away from.
void expect_image(const StatedText& image, bool is_wrong,
                  const std::function<std::string(const GenerationRow&)>& usual, const GenerationRow& row,
                  const ResolvedSlice& statement, DiagnosticWriter& findings) {
  const std::optional<Slice>& from = statement.moved_from;
  if (!image || (from ? from->generation() == row.id : !is_wrong))
    return findings.expect(image, image.value.value_or(""));
  const std::string right = usual(row);
  if (!right.empty() && (is_wrong || *image == usual(row_of(*from)))) return findings.expect(image, right);
  findings.leave(image,
                 {"choose an image that runs on ", row.name, right.empty() ? "" : ", such as ", right});
}

}  // namespace

void check_image(const StatedText& image, const GenerationRow& row, const ResolvedSlice& statement,
                 DiagnosticWriter& findings) {
  // A family takes the place of another at the end of any path. A dated image has no known successor.
  const auto usual = [&](const GenerationRow& of) {
    const std::size_t last = image->rfind('/') + 1;
    const std::string_view family = routes_of(of.id).image_family;
    const bool is_family =
        std::any_of(std::begin(newer_routes), std::end(newer_routes),
                    [&](const Routes& routes) { return routes.image_family == image->substr(last); });
    return is_family && !family.empty() ? concat({image->substr(0, last), family}) : "";
  };
  expect_image(image, is_named_for_another(image, row, routes_of(row.id).image_family, findings), usual, row,
               statement, findings);
}

void check_runtime_version(const StatedText& version, const ResolvedSlice& statement,
                           DiagnosticWriter& findings) {
  const GenerationRow& row = row_of(statement.known->slice);
  // It is on record as working on the smallest slices of v5e and v5p.
  const bool may_work =
      statement.known->slice.chips() <= usual_chips_per_host(row) && !row.has(Feature::needs_agent);
  const bool is_too_generic = row.has(Feature::needs_own_runtime) &&
                              version.value == generic_runtime_version && (!may_work || statement.moved_from);
  if (is_too_generic) {
    findings.warning(Code::runtime_version, version.where, {describe(version)},
                     {"Google names another image for ", row.name, ", and users report failures on this one"},
                     {"write ", row.runtime_version});
  }
  const auto usual = [](const GenerationRow& of) { return std::string{of.runtime_version}; };
  expect_image(version, is_too_generic || is_named_for_another(version, row, row.runtime_version, findings),
               usual, row, statement, findings);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

// Compute Engine's instances and groups, and the images that hosts boot.
#include "check/mentions.hpp"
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

void check_group_settings(const Instances& group, Findings& findings) {
  if (group.bare_policy) {
    findings.warning(Code::platform, group.bare_policy.where, {describe(group.bare_policy)},
                     {"Compute Engine is reported to refuse a bare name"},
                     {"write projects/PROJECT/regions/REGION/resourcePolicies/NAME"});
  }
  // A public guide leaves the mode out, so only another one is a doubt.
  if (!group.size_mode || equal_ignoring_case(*group.size_mode, "bulk")) return;
  findings.warning(Code::platform, group.size_mode.where, {describe(group.size_mode)},
                   {"the hosts of a slice are created all at once"}, {"write bulk"});
}

}  // namespace

void check_image(const StatedText& image, const GenerationRow& row, std::string_view right,
                 Findings& findings) {
  if (!image) return;
  bool names_any = false;
  bool names_ours = false;
  Fields words{image->substr(image->rfind('/') + 1), '-'};
  for (words.next(); !words.done();) {
    const std::string_view named = generation_in(words.next());
    names_any = names_any || !named.empty();
    names_ours = names_ours || (!named.empty() && contains(row.name, named));
  }
  if (!names_any || (names_ours && (!contains(*image, "-lite") || contains(row.prefix, "lite")))) return;
  findings.warning(Code::runtime_version, image.where, {describe(image)},
                   {"that image is named for another generation than ", row.name},
                   {"write ", right.empty() ? "one for this generation" : right});
}

void check_instances(const Facts& facts, RuleContext& context) {
  for (const Instances& group : facts.instances) {
    if (!group.machine_type || !looks_like_tpu_machine(*group.machine_type)) continue;
    DiagnosticWriter findings = context.about(group.id);
    SliceClaims claims;
    claims.machine_type = group.machine_type;
    claims.topology = group.topology;
    ResolvedSlice& statement = context.resolve(group.id, claims);
    if (!statement.hosts) continue;
    const GenerationRow& row = *statement.hosts->row;
    statement.compare(Aspect::machine_type);
    statement.note(Aspect::runtime_version, group.image);
    if (group.image) statement.compare(Aspect::runtime_version, group.image.where);
    check_image(group.image, row, routes_of(row.id).image_family, findings);
    if (!statement.known || statement.known->slice.hosts() == 1) continue;
    statement.note(Aspect::hosts, group.size);
    // An empty group is resized later.
    if (group.size.value != 0)
      check_host_count(group.size, *statement.known, findings, "a group is exactly one slice");
    check_group_settings(group, findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

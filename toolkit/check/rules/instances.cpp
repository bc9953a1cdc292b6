// Compute Engine's instances and groups.
#include <algorithm>
#include "check/mentions.hpp"
#include "check/rules/rules.hpp"
#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// gcloud takes "do-nothing" for what the API and Terraform call "DO_NOTHING".
void check_choice(const StatedText& choice, std::string_view right, std::string_view reason,
                  Findings& findings) {
  if (!choice) return;
  std::string dashed{*choice};
  std::replace(dashed.begin(), dashed.end(), '_', '-');
  if (equal_ignoring_case(dashed, right)) return;
  std::string spelt{right};
  if (!starts_with(choice.name, "--")) {
    for (char& c : spelt) c = c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
  }
  findings.warning(Code::platform, choice.where, {describe(choice)}, {reason}, {"write ", spelt});
}

void check_group_settings(const Instances& group, Findings& findings) {
  if (group.bare_policy) {
    findings.warning(Code::platform, group.bare_policy.where, {describe(group.bare_policy)},
                     {"Compute Engine is reported to refuse a bare name"},
                     {"write projects/PROJECT/regions/REGION/resourcePolicies/NAME"});
  }
  // Public guides leave these out, so only another value is a doubt.
  check_choice(group.size_mode, "bulk", "the hosts of a slice are created all at once", findings);
  check_choice(group.action_on_failure, "do-nothing", "a group must not repair one host of a slice",
               findings);
  check_choice(group.distribution_shape, "any-single-zone", "the hosts of a slice are in one zone", findings);
}

}  // namespace

void check_instances(const Facts& facts, RuleContext& context) {
  // A group has the very machine type of its template, and so its image too.
  std::map<PlaceKey, StatedText> template_images;
  std::set<PlaceKey> used_templates;
  for (const Instances& one : facts.instances) {
    if (one.template_name.absent()) template_images[key_of(one.machine_type.where)] = one.image;
    if (!one.template_name.absent()) used_templates.insert(key_of(one.machine_type.where));
  }
  for (const Instances& group : facts.instances) {
    if (!group.machine_type || !looks_like_tpu_machine(*group.machine_type)) continue;
    DiagnosticWriter findings = context.about(group.id);
    SliceClaims claims;
    claims.machine_type = group.machine_type;
    claims.topology = group.topology;
    ResolvedSlice& statement = context.resolve(findings, claims);
    if (!statement.hosts) continue;
    const PlaceKey machine = key_of(group.machine_type.where);
    if (context.move != nullptr && group.template_name.absent() && used_templates.count(machine) != 0)
      continue;  // Its groups move it.
    if (group.template_name.absent()) assume_lone_host(statement, context);
    follow_move(claims, {}, context, findings);
    statement.compare(Aspect::machine_type);
    statement.note(Aspect::runtime_version, group.image);
    if (group.image) statement.compare(Aspect::runtime_version, group.image.where);
    check_image(context.move != nullptr ? template_images[machine] : group.image,
                statement.moved_from ? row_of(statement.known->slice) : *statement.hosts->row, statement,
                findings);
    if (!statement.known) continue;
    // An empty group is resized later.
    if (group.size.value != 0)
      check_hosts_of_slice(group.size, *statement.known, findings, "a group is exactly one slice");
    if (statement.known->slice.hosts() == 1) continue;
    statement.note(Aspect::hosts, group.size);
    check_group_settings(group, findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

// The public names of the toolkit, and the parts of its metadata client that no test may run for real.
#include "tputopo/toolkit.hpp"

#include "../library/support.hpp"
#include "platform/metadata.hpp"
#include "platform/pci.hpp"

TEST_CASE("the public names of checks on files") {
  const std::string broken = "a: b: c\n";
  const std::string wrong = data_file("cases/half-the-pods.yaml");
  check_refused(check_text(broken, "a.yaml"), ErrorCode::unreadable, "a.yaml:1:5");
  CHECK(check_text(wrong + "---\n" + broken, "a.yaml")->has("host-count"));
  CHECK(check_text(wrong, "a.yaml", {std::nullopt, {"host-count"}})->ok());
  check_refused(check_text(wrong, "a.yaml", {std::nullopt, {"no-such-code"}}), ErrorCode::invalid_option,
                "no-such-code");
  check_refused(check_path("absent"), ErrorCode::unreadable, "absent");

  const std::vector<std::string> pair{TPUTOPO_TEST_DATA "/cases/together-a.env",
                                      TPUTOPO_TEST_DATA "/cases/together-b.env"};
  CHECK((check_paths(pair)->ok() && !check_paths(pair, {std::nullopt, {}, /*together=*/true})->ok()));
  std::string excerpt;
  CHECK(!check_each({TPUTOPO_TEST_DATA "/cases/half-the-pods.yaml"}, {},
                    [&](const FileReport& file) { excerpt = file.excerpts[0].text; }));
  CHECK((mentions(excerpt, "parallelism: 4") && reads_yaml()));
}

TEST_CASE("the public names of edits") {
  const std::vector<std::string> paths{TPUTOPO_TEST_DATA "/cases/half-the-pods.yaml"};
  const Edit edit = check_paths(paths)->files[0].edits[0][0];
  const Result<Changes> fixed = plan_fixes(paths);
  const FileChange& change = fixed->files[0];
  CHECK((change.file == edit.file && change.before.substr(edit.begin, edit.end - edit.begin) == "4"));
  CHECK((mentions(change.after, "parallelism: " + edit.text) && fixed->report.ok() && fixed->left.empty()));
  CHECK(mentions(to_patch({{"f", "a\n", "a\nb"}}), "@@ -1,1 +1,2 @@\n-a\n+a\n+b\n\\ No newline"));
  const Chore chore = plan_retarget(*parse("v6e-32"), *parse("v6e-64"), paths)->left.back();
  CHECK((chore.file == edit.file && chore.where.line > 0 && chore.severity != Severity::note));
  CHECK(mentions(chore.message, "does not follow v6e-32"));
  check_refused(plan_fixes({"-"}), ErrorCode::invalid_option, "cannot be edited");
}

TEST_CASE("the headers and the toolkit give one verdict on a job") {
  const Plan plan = *make_plan(Job{"v4-16"_tpu}.hosts("a,b"));
  const std::string first = *to_string(plan.block(0), Format::sh);
  CHECK(check_together({read_dump(first), read_dump("PATH=/bin")})[0].has("missing-process"));
  CHECK(check_text(first, "env", {std::nullopt, {}, true})->has("missing-process"));
}

TEST_CASE("the public names of hosts, config and JSON") {
  const HostList described = *read_hosts_file(TPUTOPO_TEST_DATA "/cases/hosts/describe-4x4x16.yaml");
  CHECK(refine_slice(*described.slice, "v4-512")->topology() == "4x4x16");
  CHECK((read_hosts("a\nnull\n")->notices[0].severity == Severity::warning &&
         split_hosts("a, b").hosts[1] == "b"));
  CHECK(expand_host_pattern("w{worker}", "v4-16"_tpu)->back() == "w1");
  CHECK(*read_worker_map("worker=1 process_index=0\nworker=0 process_index=1") == std::vector<int>{1, 0});
  CHECK((read_worker_map_file(TPUTOPO_TEST_DATA "/captures/v6e-16.worker-map.txt")->front() == 2 &&
         mentions(worker_map_command(), "jax.process_index()")));

  const Slice slice = "v6e-8"_tpu;
  CHECK((mentions(gcloud_script(slice)->text, "--accelerator-type=v6e-8") &&
         mentions(slurm_script({slice})->text, "--nodes=1")));
  CHECK((mentions(accelerate_config(slice)->text, "num_processes: 8") &&
         mentions(lightning_config(slice).text, "devices: 8")));
  CHECK(jobset_manifest(slice)->notices == notices_about(slice));
  CHECK((mentions(to_json(slice), "\"hosts\":1,") && mentions(csv_header(), "name,generation") &&
         mentions(to_csv(slice), "v6e-8,v6e,2x4")));
  CHECK(
      (mentions(to_json(*device_by_id(slice, 1)), "[1,0,0]") && mentions(to_json(Report{}, "f"), "unknown")));
  CHECK((mentions(to_json(MeshLayout{*make_mesh(slice, {8})}), "[0,1,2,3,7,6,5,4]") &&
         mentions(lookup_table_json(), "\"tpu7x-4x4x4\":")));
  const Plan plan = *make_plan(Job{slice});
  CHECK(find_own_host(plan)->process == Process{});
}

TEST_CASE("the public names of config's targets") {
  ConfigOptions options;
  options.queue = "team";
  CHECK(mentions(write_config("lws", "v6e-16"_tpu, options)->text, "size: 4"));
  check_refused(write_config("gce", "v6e-16"_tpu, options), ErrorCode::invalid_option, "takes no queue");
  check_refused(write_config("gce", "v4-16"_tpu), ErrorCode::unsupported, "config gcloud");
  check_refused(write_config("helm", "v4-16"_tpu), ErrorCode::invalid_option, "node-pool");
  const ConfigTarget first = config_targets().front();
  CHECK((first.name == "gcloud" && first.takes_command && first.takes_variables));
  CHECK(std::string_view{first.settings.front().name} == "name");
}

TEST_CASE("the public names of the doctor") {
  HostSnapshot host{"vm", "6.8.0", "v5e"};
  host.given_slice = "v5e-1"_tpu;
  host.chips.push_back({"0000:00:05", 0, {{"0000:00:05.0", "vfio-pci", "/dev/vfio/0", Access::usable}}});
  CHECK(diagnose(host)->verdict() == Verdict::consistent);
  host.chips[0].functions[0].holders = {{HostProcess{4711, "python3"}}};
  const FileReport report = *diagnose(host);
  CHECK((report.has("chip-busy") && diagnose(host, {"chip-busy"})->ok()));
  CHECK(to_json(read_snapshots(to_json(report, host))->front()) == to_json(host));
  check_refused(observe_host({}, TPUTOPO_TEST_DATA "/README.md"), ErrorCode::unreadable, "no folder");
}

TEST_CASE("the metadata server is asked only where there is a reason to") {
  CHECK(detail::metadata_address("", "", /*has_tpu=*/false).empty());
  CHECK(detail::metadata_address("", "", /*has_tpu=*/true) == "169.254.169.254");
  CHECK(detail::metadata_address("host:1", "ip:2", true) == "host:1");
  CHECK(detail::metadata_address("", "ip:2", false) == "ip:2");
  CHECK(detail::tpu_with_ids(0x6f, 0xd1).generation == "v6e");
  CHECK(detail::tpu_with_ids(0x27, 0).generation == "v2 or v3");
  // Google's network card and disk, and a file that could not be read.
  for (const int device : {0x42, 0x1f, 0}) CHECK(detail::tpu_with_ids(device, 0).generation.empty());
}

TEST_CASE("a reply counts only when it is whole") {
  const std::string chunked =
      "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n3\r\nv4-\r\n2\r\n16\r\n0\r\n\r\n";
  CHECK(detail::parse_http_reply(chunked, false)->body == "v4-16");
  CHECK(!detail::parse_http_reply(chunked.substr(0, chunked.size() - 9), true));
  CHECK(!detail::parse_http_reply("HTTP/1.0 200 OK\r\n\r\nv4-1", false));
  CHECK(detail::parse_http_reply("HTTP/1.0 404 No\r\n\r\npage", true)->status == 404);
  CHECK(!detail::parse_http_reply("SSH-2.0\r\n\r\n", true));
}

// Whole processes, the checker, and the cost of an include.
#include <yaml.h>

#include "processes.hpp"

namespace {

BENCHMARK_CAPTURE(time_process, idle, Words{"/bin/true"})->Name("start/baseline")->UseRealTime();
BENCHMARK_CAPTURE(time_process, env, Words{TPUTOPO_COMMAND, "env", "v4-8"})
    ->Name("start/tputopo")
    ->UseRealTime();

BENCHMARK_CAPTURE(time_process, mesh, Words{TPUTOPO_COMMAND, "mesh", "v5p-128", "data=-1,tensor=4"})
    ->Name("start/mesh")
    ->UseRealTime();

Words all_blocks(const char* slice, int hosts) {
  std::string list;
  for (const std::string& host : pod_addresses(hosts)) list += (list.empty() ? "" : ",") + host;
  return {TPUTOPO_COMMAND, "env", slice, "--profile", "pjrt", "--all", "--format", "json", "--hosts", list};
}

void copy_saved_output(benchmark::State& state) {
  const Scratch saved{"blocks.json"};
  if (!run(all_blocks("v4-4096", 512), saved.path)) state.SkipWithError("the command failed");
  time_process(state, {"dd", "bs=128k", "if=" + saved.path});
}

BENCHMARK(copy_saved_output)->Name("stream/baseline")->UseRealTime();
BENCHMARK_CAPTURE(time_process, all, all_blocks("v4-4096", 512))->Name("stream/tputopo")->UseRealTime();

// A child of this process would inherit its peak, so GNU time, which is small, takes the measurement.
void largest_job(benchmark::State& state) {
  const Scratch peak{"peak"};
  Words words = all_blocks("tpu7x-18432", 2304);
  words.insert(words.begin(), {"time", "-f", "%M", "-o", peak.path});
  time_process(state, words);
  double kibibytes = 0;
  std::ifstream{peak.path} >> kibibytes;
  state.counters["peak_MiB"] = kibibytes / 1024;
}

BENCHMARK(largest_job)->Name("stream_tpu7x-18432")->UseRealTime();

std::string manifests(int count) {
  const Scratch saved{"jobset.yaml"};
  run({TPUTOPO_COMMAND, "config", "jobset", "v6e-16", "--set", "A=1", "--", "python3", "train.py"},
      saved.path);
  std::string one;
  std::getline(std::ifstream{saved.path}, one, '\0');
  std::string all;
  for (int i = 0; i < count; ++i) all += "---\n" + one;
  return all;
}

void bare_event_loop(benchmark::State& state) {
  const std::string text = manifests(20'000);
  while (state.KeepRunning()) {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
    yaml_event_t event;
    for (bool more = true; more; yaml_event_delete(&event)) {
      more = yaml_parser_parse(&parser, &event) != 0 && event.type != YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
  }
}

// The whole command, with reading the file, against a baseline that has it in memory.
void check_manifests(benchmark::State& state, int count) {
  const Scratch file{"manifests.yaml", manifests(count)};
  time_process(state, {TPUTOPO_COMMAND, "check", "--strict", file.path});
}

BENCHMARK(bare_event_loop)->Name("check/baseline")->UseRealTime();
BENCHMARK_CAPTURE(check_manifests, large, 20'000)->Name("check/tputopo")->UseRealTime();
BENCHMARK_CAPTURE(check_manifests, tenth, 2'000)->Name("check_tenfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(check_manifests, tenfold, 20'000)->Name("check_tenfold/tputopo")->UseRealTime();

/// Files of 4 KB, a hundred to a folder. One in fifty is a manifest, and the rest are code.
std::pair<std::string, std::string> repository_file(int i) {
  static const std::string manifest = manifests(1);
  const std::string stem = std::to_string(i / 100) + "/" + std::to_string(i);
  if (i % 50 == 0) return {stem + ".yaml", manifest};
  std::string code;
  while (code.size() < 4000)
    code += "def step_" + std::to_string(code.size()) +
            "(inputs, size):\n    return apply(inputs, size - 1)  # one pass\n";
  return {stem + ".py", code};
}

/// Every other file is in the root module, and takes its shape from the next of those. In the order of their
/// names, a module's folder stands between each two of them.
std::pair<std::string, std::string> terraform_file(int i) {
  const std::string name = "p" + std::to_string(i / 2);
  return {name + (i % 2 == 0 ? ".tf" : "/main.tf"),
          "locals { " + name + " = \"4x4\" }\nresource \"google_container_node_pool\" \"" + name +
              "\" {\n  node_count = 4\n  node_config { machine_type = \"ct6e-standard-4t\" }\n"
              "  placement_policy { tpu_topology = local." +
              (i % 2 == 0 ? "p" + std::to_string(i / 2 ^ 1) : name) + " }\n}\n"};
}

void check_modules(benchmark::State& state, int files) {
  const Tree tree{"modules", files, terraform_file};
  time_process(state, {TPUTOPO_COMMAND, "check", "--strict", tree.path});
}

BENCHMARK_CAPTURE(check_modules, tenth, 60)->Name("modules_tenfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(check_modules, tenfold, 600)->Name("modules_tenfold/tputopo")->UseRealTime();

/// Scripts in one folder, each with a count in a variable that is right for another slice.
std::pair<std::string, std::string> script_file(int i) {
  return {"pool" + std::to_string(i) + ".sh",
          "#!/bin/bash\nSHAPE=${SHAPE:-4x4}\nNODES=${NODES:-" + std::string{i % 2 == 0 ? "16" : "4"} +
              "}\ngcloud container node-pools create p --machine-type=ct6e-standard-4t --tpu-topology=$SHAPE "
              "--num-nodes=$NODES\n"};
}

void edit_scripts(benchmark::State& state, const std::string& command, int files) {
  const Tree tree{"scripts", files, script_file};
  // Both find something, and say so by their status.
  time_process(state,
               {"sh", "-c", "\"$0\" " + command + " \"$1\" 2>&1; [ $? -le 1 ]", TPUTOPO_COMMAND, tree.path});
}

constexpr const char* move_scripts = "retarget --from v6e-16 --to v6e-32";
BENCHMARK_CAPTURE(edit_scripts, tenth, "check", 200)->Name("scripts_tenfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(edit_scripts, tenfold, "check", 2'000)->Name("scripts_tenfold/tputopo")->UseRealTime();
BENCHMARK_CAPTURE(edit_scripts, tenth, move_scripts, 200)->Name("retarget_tenfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(edit_scripts, tenfold, move_scripts, 2'000)
    ->Name("retarget_tenfold/tputopo")
    ->UseRealTime();

void walk_tree(benchmark::State& state, Words words, bool large) {
  static const Tree trees[] = {{"tree", 1'000, repository_file}, {"tree", 10'000, repository_file}};
  words.push_back(trees[large ? 1 : 0].path);
  time_process(state, words);
}

BENCHMARK_CAPTURE(walk_tree, grep, Words{"grep", "-rli", "tpu"}, true)->Name("tree/baseline")->UseRealTime();
BENCHMARK_CAPTURE(walk_tree, check, Words{TPUTOPO_COMMAND, "check"}, true)
    ->Name("tree/tputopo")
    ->UseRealTime();
BENCHMARK_CAPTURE(walk_tree, tenth, Words{TPUTOPO_COMMAND, "check"}, false)
    ->Name("tree_tenfold/baseline")
    ->UseRealTime();
BENCHMARK_CAPTURE(walk_tree, tenfold, Words{TPUTOPO_COMMAND, "check"}, true)
    ->Name("tree_tenfold/tputopo")
    ->UseRealTime();

void compile_include(benchmark::State& state, const std::string& header) {
  const Scratch source{"include.cpp", "#include <" + header + ">\n"};
  time_process(state, {TPUTOPO_COMPILER, "-std=c++17", "-fsyntax-only", "-I", TPUTOPO_INCLUDE, source.path});
}

BENCHMARK_CAPTURE(compile_include, string, "string")->Name("include/baseline")->UseRealTime();
BENCHMARK_CAPTURE(compile_include, slice, "tputopo/slice.hpp")->Name("include/slice")->UseRealTime();
BENCHMARK_CAPTURE(compile_include, topology, "tputopo/topology.hpp")->Name("include/topology")->UseRealTime();

}  // namespace

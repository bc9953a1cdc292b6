// The command lines of MaxText, vLLM, torchrun and tputopo itself.
#include <algorithm>
#include <deque>

#include "check/mentions.hpp"
#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool is_maxtext_setting(const Argument& word) {
  const std::string_view key = leading_name(word.text());
  return key.size() < word.text().size() && word.text()[key.size()] == '=' &&
         (key == "compile_topology" ||
          ((starts_with(key, "ici_") || starts_with(key, "dcn_")) && ends_with(key, "_parallelism")));
}

/// Another launcher's flags, such as --device_type=v6e-256.
void read_loose_flags(const Invocation& call) {
  std::vector<StatedText> values;
  for (ScannedOptions part = call.scanned;; part = scan_options(call.words, part.end, mixed_options)) {
    for (const auto& [name, word, skip] : part.options) {
      if (!starts_with(name, "--") || skip == npos) continue;
      const std::string_view value = std::string_view{call.words[word].text()}.substr(skip);
      if (looks_like_slice_name(value) || looks_like_tpu_machine(value) || looks_like_topology(value) ||
          looks_like_runtime_version(value))
        values.push_back(call.tail(call.words[word], skip, call.file.facts.keep(name)));
    }
    // The program after a "--" has flags of its own.
    infer_from_foreign_keys(std::exchange(values, {}), call.file);
    if (part.end == call.words.size()) return;
  }
}

/// The index after the first word that passes a test; 0 if none does.
std::size_t after_word(const Invocation& call, bool (*test)(std::string_view)) {
  const auto found = std::find_if(call.words.begin(), call.words.end(),
                                  [&](const Argument& word) { return test(word.text()); });
  return found == call.words.end() ? 0 : static_cast<std::size_t>(found - call.words.begin()) + 1;
}

bool has_word_with(const Invocation& call, std::string_view part) {
  return std::any_of(call.words.begin(), call.words.end(), [&](const Argument& word) {
    return contains(word.text(), part) && !contains(word.text(), '=');
  });
}

/// MaxText takes any key from a variable too: M_ and the key in capitals. `keys` keeps their names.
void read_maxtext_variables(const Invocation& call, std::deque<std::string>& keys, MaxTextRun& run) {
  call.state.for_each("M_", [&](std::string_view name, const shell::Value& /*value*/) {
    call.file.budget.spend(name.size());
    StatedText setting = call.variable(name);
    std::string& key = keys.emplace_back(name.substr(2));
    std::transform(key.begin(), key.end(), key.begin(), to_lower);
    setting.name = key;
    if (!setting.absent()) run.settings.push_back(setting);
  });
}

void read_maxtext(const Invocation& call, const Hardware& hardware, bool has_unseen_variables) {
  if (has_word_with(call, "vllm_decode")) return;  // It hands its sizes to vLLM.
  MaxTextRun run{hardware};
  if (has_word_with(call, "train_rl")) run.program = MaxTextRun::Program::reinforcement_learning;
  if (has_word_with(call, "maxdiffusion")) run.program = MaxTextRun::Program::diffusion;
  // A wrapper script may add settings of its own.
  run.has_other_config = has_unseen_variables || call.state.has_unseen_variables() ||
                         !has_word_with(call, "python") || run.program != MaxTextRun::Program::trainer;
  std::deque<std::string> keys;
  read_maxtext_variables(call, keys, run);
  std::size_t first_setting = call.words.size();
  for (std::size_t i = 1; i < call.words.size(); ++i) {
    const std::string_view word = call.words[i].text();
    const std::string_view key = leading_name(word);
    if (!key.empty() && starts_with(word.substr(key.size()), "=")) {
      first_setting = std::min(first_setting, i);
      run.settings.push_back(call.tail(call.words[i], key.size() + 1, key));
      if (key == "base_config") run.has_other_config = true;
    } else if (ends_with(word, ".yml") || ends_with(word, ".yaml")
                   ? !ends_with(concat({"/", word}), "/base.yml")
                   : !call.words[i].is_known()) {
      run.has_other_config = true;
    }
  }
  run.is_whole = call.is_whole(first_setting);
  Facts& facts = call.file.facts;
  for (StatedText& setting : run.settings) {
    if (setting.name != "compile_topology") continue;
    setting = unknown_if_placeholder(setting);
    run.compiled_for = facts.new_statement(static_cast<bool>(setting));
  }
  facts.add(facts.maxtext_runs, std::move(run));
}

void read_vllm(const Invocation& call, const Hardware& hardware) {
  const auto size = [&](std::string_view dashed, std::string_view underscored, std::string_view brief) {
    return count_of(call.flag(dashed).otherwise(call.flag(underscored)).otherwise(call.flag(brief)));
  };
  call.file.facts.add(call.file.facts.vllm_runs,
                      {hardware, size("--tensor-parallel-size", "--tensor_parallel_size", "-tp"),
                       size("--data-parallel-size", "--data_parallel_size", "-dp"),
                       size("--pipeline-parallel-size", "--pipeline_parallel_size", "-pp"),
                       call.flag("--distributed-executor-backend").value == "ray",
                       call.has_flag("--data-parallel-size-local") || call.has_flag("--data-parallel-rank") ||
                           call.has_flag("--nnodes"),
                       call.is_whole(3)});
}

void read_torchrun(const Invocation& whole, const Hardware& hardware) {
  const std::size_t first = after_word(whole, [](std::string_view word) {
    return base_name(word) == "torchrun" || word == "torch.distributed.run";
  });
  if (first == 0) return;
  const Invocation call = whole.from(first, torchrun_options);
  call.file.facts.add(call.file.facts.torchruns,
                      {hardware, count_of(call.flag("--nnodes")),
                       count_of(call.flag("--nproc-per-node").otherwise(call.flag("--nproc_per_node")))});
}

/// sbatch reads its options from the comments at the top of the script that start their lines with "#SBATCH".
StatedNumber sbatch_nodes(const Invocation& call) {
  const SourceText& script = call.file.whole;
  shell::Command directives;
  for (Fields lines{script.text(), '\n'}; !lines.done();) {
    std::string_view line = lines.next();
    if (!trim(line).empty() && trim(line)[0] != '#') break;
    if (!strip_word(line, "#SBATCH")) continue;
    while (!line.empty() && line[0] != '#') {
      std::size_t size = 0;
      for (bool is_quoted = false; size < line.size() && (is_quoted || !is_blank(line[size])); ++size)
        is_quoted = is_quoted != contains("'\"", line[size]);
      const auto start = static_cast<std::size_t>(line.data() - script.text().data());
      directives.words.push_back({script.piece({start, start + size}), {start, start + size}});
      line = trim(line.substr(size));
    }
  }
  const Invocation sbatch = Invocation{directives, call.state, call.file}.from(0, sbatch_options);
  StatedNumber nodes = count_of(sbatch.flag("--nodes").otherwise(sbatch.flag("-N")));
  nodes.name = "#SBATCH --nodes";
  return nodes;
}

void read_tputopo_exec(const Invocation& whole) {
  const std::size_t first = whole.after({"tputopo", "exec"});
  if (first == 0) return;
  const Invocation call = whole.from(first);
  const Argument* name = call.operand_from(first);
  if (name == nullptr || !looks_like_slice_name(name->text())) return;
  TpuVm tpu{call.tail(*name, 0, "the slice"), unknown_if_placeholder(call.flag("--topology"))};
  tpu.chips_per_host = count_of(call.flag("--chips-per-host"));
  if (const StatedText hosts = call.flag("--hosts");
      hosts.is_unknown || hosts.certainty != Certainty::certain) {
    tpu.allocated_nodes = sbatch_nodes(call);
    tpu.allocated_slices = one_by_default(count_of(call.flag("--num-slices")), {});
  }
  add_tpu_vm(tpu, call.file);
}

}  // namespace

void read_program(const Invocation& call, const Hardware& hardware, bool has_unseen_variables) {
  read_tputopo_exec(call);
  read_loose_flags(call);
  if (call.words[0].text() == "python3" && call.has_flag("--slice-devices"))
    call.file.facts.add(call.file.facts.smoke_tests, {hardware, count_of(call.flag("--slice-devices"))});
  const bool narrowed =
      call.variable("JAX_PLATFORMS").value == "cpu" || call.state.was_assigned("TPU_VISIBLE_CHIPS") ||
      call.state.was_assigned("TPU_PROCESS_BOUNDS") || call.state.was_assigned("TPU_HOST_BOUNDS");
  const bool runs_maxtext =
      has_word_with(call, "python") && (has_word_with(call, "axtext.") || has_word_with(call, "MaxText"));
  if (runs_maxtext || std::any_of(call.words.begin(), call.words.end(), is_maxtext_setting))
    read_maxtext(call, narrowed ? Hardware{} : hardware, has_unseen_variables);
  if (!narrowed) read_torchrun(call, hardware);
  const auto is_vllm = [](std::string_view word) {
    return ends_with(word, "vllm") || starts_with(word, "vllm.") || contains(word, "vllm/entrypoints");
  };
  if (const std::size_t first = after_word(call, is_vllm)) read_vllm(call.from(first), hardware);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

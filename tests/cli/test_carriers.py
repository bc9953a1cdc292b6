"""An environment is judged as that of the workers that get it, whatever carries it to them."""

import json

from support import Case, json_lines
from test_workloads import job, pod

CREATE = "gcloud compute tpus tpu-vm create t --accelerator-type=v5p-16 --version=v2-alpha-tpuv5\n"
SSH = CREATE + "gcloud compute tpus tpu-vm ssh t --worker={} --command='{}'\n"
INDEX = "metadata.annotations['batch.kubernetes.io/job-completion-index']"


def field(name, path):
    path = path if "[" in path else f"metadata.labels['jobset.sigs.k8s.io/{path}']"
    return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}


def slices(*replicas, **container):
    """A JobSet of v5p-16 slices, each of two hosts. A replica count in a list is that of a job with no chips."""
    tpu, cpu = job(pod("tpu-v5p-slice", "2x2x2", **container), 2), job({"spec": {"containers": [{}]}}, 1)
    jobs = [
        {"replicas": n[0], "template": cpu} if isinstance(n, list) else {"replicas": n, "template": tpu}
        for n in replicas
    ]
    return {"kind": "JobSet", "spec": {"replicatedJobs": jobs}}


def config_map(**data):
    return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "m"}, "data": data}) + "\n"


class Carriers(Case):
    def faults(self, content):
        return {found["code"] for found in self.report(content)["findings"] if found["severity"] != "note"}

    def in_folder(self, files):
        for name, text in files.items():
            self.write(name, text if isinstance(text, str) else json.dumps(text))
        reports = json_lines(self.tputopo("check", ".", "--format", "json").stdout)
        return {found["code"] for report in reports for found in report["findings"] if found["severity"] != "note"}

    def test_each_carrier_gives_its_variables_to_the_slice(self):
        def carriers(name, value):
            pair = f"{name}={value}"
            for command in [
                f"{pair} python3 a.py",
                f"export {pair}; ./train.sh",
                f"sudo env {pair} python3 a.py",
                f"sudo -E {pair} ./train.sh",
                f"sudo docker run --privileged --net=host --env={pair} image",
                f"export {pair}; docker run -e {name} image python3 a.py",
                f'docker run image bash -c "export {pair}; python3 a.py"',
            ]:
                yield SSH.format("all", command)
            yield f"xpk workload create --cluster c --tpu-type=v5p-16 --env {pair} --command ./train.sh"
            yield slices(1, command=["sh", "-c", f"{pair} python3 a.py"])
            yield slices(1, env=[{"name": "V", "value": value}, {"name": name, "value": "$(V)"}])
            key = {"name": name, "valueFrom": {"configMapKeyRef": {"name": "m", "key": "k"}}}
            yield json.dumps(slices(1, env=[key])) + "\n" + config_map(k=value)
            yield json.dumps(slices(1, envFrom=[{"configMapRef": {"name": "m"}}])) + "\n" + config_map(**{name: value})

        for name, value, codes in [
            ("TPU_WORKER_ID", "0", {"same-worker-id"}),
            ("TPU_HOST_BOUNDS", "1,1,4", {"bounds-mismatch"}),
            ("TPU_HOST_BOUNDS", "1,1,2", set()),
            ("JAX_PROCESS_ID", "0", {"duplicate-process"}),
        ]:
            for content in carriers(name, value):
                self.assertEqual(self.faults(content), codes, content)

    def test_one_worker_may_have_an_id_and_a_host_may_run_alone(self):
        self.assertEqual(self.faults(SSH.format("1", "TPU_WORKER_ID=1 python3 a.py")), set())
        self.assertEqual(self.faults(SSH.format("1", "TPU_WORKER_ID=2 python3 a.py")), {"worker-id"})
        alone = "TPU_WORKER_ID=0 TPU_HOST_BOUNDS=1,1,1 TPU_WORKER_HOSTNAMES=localhost python3 a.py"
        self.assertEqual(self.faults(SSH.format("all", alone)), set())

    def test_hosts_that_are_replicas_have_ids_of_their_own(self):
        env = [field("JAX_PROCESS_ID", "job-index"), {"name": "JAX_NUM_PROCESSES", "value": "2"}]
        one_pod = job(pod("tpu-v5p-slice", "2x2x2", env=env), 1)
        jobset = {"kind": "JobSet", "spec": {"replicatedJobs": [{"replicas": 2, "template": one_pod}]}}
        self.assertEqual(self.faults(jobset), {"hosts-in-replicas"})
        self.assertEqual(self.faults(slices(2, env=env[:1])), {"duplicate-process"})
        self.assertEqual(self.faults(slices(2, env=env)), {"duplicate-process"}, "two pods in each replica")

    def test_files_of_variables(self):
        script = SSH.format("all", "docker run --env-file job.env image")
        self.assertEqual(self.in_folder({"a.sh": script, "job.env": "# One.\nTPU_WORKER_ID=0\n"}), {"same-worker-id"})
        (self.dir / "a.sh").unlink()
        workload = slices(1, envFrom=[{"configMapRef": {"name": "m"}, "prefix": "TPU_"}])
        self.assertEqual(self.in_folder({"a.yaml": workload, "m.yaml": config_map(WORKER_ID="0")}), {"same-worker-id"})
        self.ok("check", ".")  # Nothing shows that the two are applied together.

    def test_a_dockerfile(self):
        text = "FROM a\nARG TYPE=v5p-16\nENV TPU_ACCELERATOR_TYPE=$TYPE \\\n  A=b\nenv TPU_HOST_BOUNDS 1,1,4\n"
        self.assertEqual(self.in_folder({"Dockerfile": text}), {"bounds-mismatch"})
        self.assertEqual(self.in_folder({"Dockerfile": text.replace("env ", "FROM b\nENV ")}), set())

    def test_values_that_differ_by_pod_are_worked_out(self):
        def computed(expression):
            script = f"export JAX_NUM_PROCESSES=6 JAX_PROCESS_ID=$(({expression})); python3 a.py"
            return slices(3, env=[field("JOB", "job-index")], command=["bash", "-c", script])

        count, own = field("MEGASCALE_NUM_SLICES", "global-replicas"), field("MEGASCALE_SLICE_ID", "job-index")
        across = field("MEGASCALE_SLICE_ID", "job-global-index")
        for content, codes in [
            (computed("JOB * 2 + JOB_COMPLETION_INDEX"), set()),
            (computed("JOB + JOB_COMPLETION_INDEX"), {"duplicate-process"}),
            (computed("JOB * 4 + JOB_COMPLETION_INDEX"), {"task-id"}),
            (slices(2, env=[field("TPU_WORKER_ID", INDEX)]), set()),
            (slices(2, env=[field("TPU_WORKER_ID", "job-index")]), {"same-worker-id"}),
            (slices(2, env=[count, field("MEGASCALE_SLICE_ID", INDEX)]), {"slice-id"}),
            (slices(1, 2, env=[count, own]), {"slice-id"}),
            (slices([1], 2, env=[{"name": "MEGASCALE_NUM_SLICES", "value": "2"}, across]), {"slice-id"}),
            (slices(2, [1], env=[field("MEGASCALE_NUM_SLICES", "replicatedjob-replicas"), across]), set()),
        ]:
            self.assertEqual(self.faults(content), codes, content)
            self.assertEqual(self.report(content)["slices"][0]["unknown"], [], content)

    def test_a_command_may_replace_what_its_container_is_given(self):
        script = "export TPU_WORKER_ID=$JOB_COMPLETION_INDEX; python3 a.py"
        content = slices(1, env=[{"name": "TPU_WORKER_ID", "value": "0"}], command=["sh", "-c", script])
        self.assertEqual(self.judgement(content), ("consistent", []))

    def test_what_cannot_be_read_is_unknown_and_not_compared(self):
        bounds = {"name": "TPU_HOST_BOUNDS", "value": "1,1,2"}
        for content in [
            slices(1, env=[bounds, field("TPU_WORKER_ID", "metadata.labels['ours']")]),
            slices(1, env=[bounds], envFrom=[{"configMapRef": {"name": "elsewhere"}}]),
            SSH.format("all", "TPU_HOST_BOUNDS=1,1,2 TPU_WORKER_ID=$(./id) python3 a.py"),
            SSH.format("all", "docker run --env-file absent.env image"),
        ]:
            stated = self.report(content)["slices"][0]
            self.assertEqual(
                ("environment" in stated["compared"], stated["unknown"]), (False, ["environment"]), content
            )

    def test_what_does_not_load_the_runtime_ends_no_environment(self):
        first = "#!/bin/sh\nexport TPU_SKIP_MDS_QUERY=1 TPU_ACCELERATOR_TYPE=v5p-16\n"
        rest = "export TPU_HOST_BOUNDS=1,1,2 TPU_CHIPS_PER_HOST_BOUNDS=2,2,1 TPU_WORKER_HOSTNAMES=a,b TPU_WORKER_ID=0\n"
        for line in ("ray stop", "exec 2>&1", "python3 --version", "python3 -c 'import json'", "uv python install"):
            self.assertEqual(self.faults(f"{first}{line}\n{rest}python3 a.py\n"), set(), line)
        self.assertEqual(self.faults(f"{first}python3 -c 'import jax'\n{rest}"), {"missing-variable"})

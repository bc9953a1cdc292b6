"""The targets of `config` that order a slice or run on one, held to `check` and to their platforms' limits."""

from support import Case
from targets import WORKLOADS, file_name, orders, shared_options, workloads


class Targets(Case):
    def test_all_that_they_write_passes_a_strict_check(self):
        everything = [*orders(), *workloads()]
        for number, arguments in enumerate(everything):
            self.write(f"{number}/{file_name(arguments)}", self.ok("config", *arguments))
        # Pools of one name in other folders are other samples, but a policy's name would join them.
        for folder in range(len(everything)):
            self.assertIn("1 checked: 1 consistent", self.ok("check", "--strict", folder), everything[folder])

    def test_a_pool_fits_the_workloads_of_the_same_options(self):
        for number, options in enumerate(shared_options()):
            pool = ["node-pool", *options, "--format", ["gcloud", "terraform"][number % 2]]
            self.write(f"{number}/{file_name(pool)}", self.ok("config", *pool))
            for target in WORKLOADS[: 3 if options[0] == "v3-32" else 4]:
                self.write(f"{number}/{target[:3]}.yaml", self.ok("config", *target.split(), *options))
            self.ok("check", "--strict", number)
            self.write(f"{number}/other.yaml", self.ok("config", "jobset", "v6e-64"))
            self.assertIn("warning[no-matching-pool]", self.ok("check", number))

    def test_a_slice_that_a_route_lacks_is_sent_to_one_that_has_it(self):
        self.refused("not offer v4; use `tputopo config gcloud`, or GKE", "config", "gce", "v4-32")
        for target in ["gce", "gcloud", "node-pool"]:
            self.refused("is a region; give one of its zones", "config", target, "v6e-16", "--zone", "us-east5")
        self.refused("no multislice; use GKE", "config", "gce", "tpu7x-32", "--num-slices", "2")
        self.refused("twisted tori; use `tputopo config gcloud`", "config", "gce", "v5p-256", "--twisted")
        self.refused("use `tputopo config gce`, or GKE", "config", "gcloud", "tpu7x-512", "--topology", "4x4x16")
        for target in ["node-pool", *WORKLOADS]:
            self.refused("no v2 nodes; use `tputopo config gcloud`", "config", *target.split(), "v2-8")
        self.refused("no v3 workers", "config", "pathways", "v3-32", "--bucket", "gs://b")
        self.refused("not offer tpu7x; use `tputopo config gce`", "config", "gcloud", "tpu7x-8")

    def test_the_longest_name_of_each_platform(self):
        limits = {"gce": 58, "node-pool": 40, "node-pool --num-slices 11": 37, "lws": 50, "raycluster": 41}
        for target, longest in (limits | {"pathways --bucket gs://b": 22}).items():
            self.ok("config", *target.split(), "v6e-16", "--name", "n" * longest)
            self.refused(f"up to {longest} ", "config", *target.split(), "v6e-16", "--name", "n" * (longest + 1))

    def test_options_that_cannot_work(self):
        self.refused("exclude each other", "config", "lws", "v6e-16", "--spot", "--reservation", "r")
        self.refused("exclude each other", "config", "gce", "v6e-16", "--spot", "--flex-start")
        self.refused("--bucket", "config", "pathways", "v6e-16")
        self.refused("--bucket", "config", "pathways", "v6e-16", "--bucket", "b")
        self.refused("no workload policy", "config", "node-pool", "v6e-16", "--placement-policy", "p")
        self.refused("gcloud, terraform", "config", "node-pool", "v6e-16", "--format", "yaml")
        self.refused("injects nothing", "config", "lws", "v6e-16", "--set", "TPU_WORKER_ID=0")
        self.refused("too large", "config", "jobset", "v6e-16", "--max-restarts", "9" * 12)
        self.refused("the queue", "config", "jobset", "v6e-16", "--queue", "a: b")

    def test_a_jobset_has_the_warning_of_check_on_its_address_list(self):
        result = self.tputopo("config", "jobset", "tpu7x-18432", "--name", "n" * 30, "--placement-policy", "p")
        (finding,) = self.report(result.stdout)["findings"]
        self.assertEqual(finding["code"], "address-size")
        self.assertIn(f"warning: {finding['message']}", result.stderr)

    def test_single_hosts_under_ray_are_replicas(self):
        result = self.tputopo("config", "raycluster", "v6e-4", "--num-slices", "2", "--name", "n" * 53)
        self.assertNotIn("MEGASCALE", result.stdout)
        self.assertIn("a replica of its own", result.stderr)

    def test_the_cluster_of_a_ray_job_has_a_longer_name(self):
        cluster = self.ok("config", "raycluster", "v6e-16").split("\nspec:\n")[1].replace("\n", "\n  ")
        for size, codes in [(35, set()), (36, {"invalid-value"})]:
            job = f"kind: RayJob\nmetadata: {{name: {'n' * size}}}\nspec:\n  rayClusterSpec:\n  {cluster}"
            self.assertEqual(self.codes(job, severity="warning"), codes)

    def test_a_server_that_spans_hosts_needs_a_leader(self):
        serve = "vllm serve M --tensor-parallel-size"
        branch = f'if [ "$LWS_WORKER_INDEX" = 0 ]; then ray start --head; {serve} 16; else ray start --block; fi'
        for arguments, codes in [
            (["--", *serve.split(), "16"], {"parallelism"}),
            (["--port", "8000", "--", "sh", "-c", f"set -e; export A=1; {serve} 16"], {"parallelism"}),
            (["--", *serve.split(), "4"], set()),
            (["--", "sh", "-c", branch], set()),
            (["--leader-command", f"ray start --head && {serve} 16", "--", "ray", "start", "--block"], set()),
        ]:
            manifest = self.ok("config", "lws", "v6e-16", "--image", "i", *arguments)
            self.assertEqual(self.codes(manifest, severity="warning"), codes, arguments)
        self.refused("give their command too", "config", "lws", "v6e-16", "--leader-command", "serve")
        self.refused("serves on no port", "config", "lws", "v6e-16", "--port", "80")
        for port in (8471, 8432, 65536):
            self.refused("the port must be", "config", "lws", "v6e-16", "--port", port, "--", "serve")

    def test_pathways_says_what_its_head_needs(self):
        words = ["config", "pathways", "v6e-16", "--bucket", "gs://b", "--pathways-tag"]
        result = self.tputopo(*words, "jax-0.12.2")
        self.assertEqual(result.stdout.count("/cloud-pathways/"), result.stdout.count(':jax-0.12.2"'))
        self.assertIn("n2-standard-64", result.stderr)
        self.refused("no tag of an image", *words, "a: b")

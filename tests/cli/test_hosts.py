"""Where hosts come from, and --worker auto."""

import json
import socket

from support import Case

DESCRIBED = {
    "acceleratorType": "v4-16",
    "networkEndpoints": [
        {"ipAddress": f"10.0.0.{n}", "port": 8470, "accessConfig": {"externalIp": "192.0.2.1"}} for n in (2, 1)
    ],
}


class HostFiles(Case):
    def test_every_form(self):
        for content in [
            "10.0.0.2\n10.0.0.1",
            "10.0.0.2, 10.0.0.1,\n",
            "10.0.0.2;10.0.0.1\n",
            "\ufeff# pod\r\n\r\n10.0.0.2 # first\r\n10.0.0.1\r\n",
            "10.0.0.2\r10.0.0.1\r",
            "10.0.0.2\n10.0.0.1\n".encode("utf-16"),
            "unknown:unknown:10.0.0.2,t1v-n-1:42:10.0.0.1",
            " 10.0.0.2 slots=4 max_slots=4\n10.0.0.1\tslots = 4\n",
            "10.0.0.2:4\n10.0.0.1:4\n",
            json.dumps(DESCRIBED, indent="\t"),
            "acceleratorType: v4-16\nnetworkEndpoints:\n- ipAddress: 10.0.0.2\n  port: 8470\n- ipAddress: 10.0.0.1\n",
        ]:
            block = self.objects("env", "v4-16", "--hosts-file", "-", "--worker", "0", stdin=content)[0]
            self.assertEqual(block["env"]["TPU_WORKER_HOSTNAMES"], "10.0.0.2,10.0.0.1", content)

    def test_bad_files(self):
        for words, content in [
            ("hosts:2: host 'b:8471' has a port", "a\nb:8471\n"),
            ("IPv6", "::ffff:10.0.0.1\nb\n"),
            ("lists no hosts", "# nothing\n"),
            ("describes a v4-32", json.dumps(DESCRIBED | {"acceleratorType": "v4-32"})),
            ("READY", "acceleratorType: v4-16\nstate: CREATING\n"),
        ]:
            self.write("hosts", content)
            self.refused(words, "env", "v4-16", "--hosts-file", "hosts", "--all")
        self.refused("directory", "env", "v4-16", "--hosts-file", ".", "--all")
        self.refused("No such file", "env", "v4-16", "--hosts-file", "absent", "--all")

    def test_patterns(self):
        job = ["env", "v4-16", "--num-slices", "2", "--all", "--host-pattern"]
        self.assertEqual(
            self.objects(*job, "j-{slice}-{worker}.j")[2]["env"]["TPU_WORKER_HOSTNAMES"], "j-1-0.j,j-1-1.j"
        )
        self.refused("{slice}", *job, "j-{worker}")
        self.refused("'{rank}'", *job, "j-{rank}")


class AutoWorker(Case):
    def auto(self, host_list, env, *arguments):
        result = self.tputopo(
            "env", "v4-16", "--hosts", host_list, "--worker", "auto", "--format", "json", *arguments, env=env
        )
        block = json.loads(result.stdout)
        return (block["slice"], block["worker"]), result.stderr

    def test_variables(self):
        for env, expected in [
            ({"TPU_WORKER_ID": "1", "MEGASCALE_SLICE_ID": "0"}, (0, 1)),
            ({"JOB_COMPLETION_INDEX": "0", "MEGASCALE_SLICE_ID": "1"}, (1, 0)),
            ({"OMPI_COMM_WORLD_RANK": "3"}, (1, 1)),
            ({"SLURM_NODEID": "2"}, (1, 0)),
        ]:
            host, said = self.auto("n0,n1,n2,n3", env, "--num-slices", "2")
            self.assertEqual(host, expected)
            self.assertIn(next(iter(env)), said)

    def test_own_name_wins_and_a_disagreement_warns(self):
        name = socket.gethostname()
        host, said = self.auto(f"n0,{name}.internal", {"TPU_WORKER_ID": "0"})
        # A machine that is only called localhost has no name to go by.
        self.assertEqual(
            (host, "disagrees" in said), ((0, 0), False) if name.startswith("localhost") else ((0, 1), True)
        )

    def test_no_answer(self):
        self.refused("give --worker N", "env", "v4-16", "--hosts", "localhost,127.0.0.1", "--worker", "auto")
        self.refused(
            "SLURM_NODEID=2", "env", "v4-16", "--hosts", "n0,n1", "--worker", "auto", env={"SLURM_NODEID": "2"}
        )
        self.assertEqual(self.objects("env", "v4-8", "--worker", "auto", env={"TPU_WORKER_ID": "5"})[0]["worker"], 0)


class Order(Case):
    def read(self, content, *arguments):
        result = self.tputopo("hosts", "v4-16", "--hosts-file", "-", *arguments, stdin=content)
        return result.stdout.split(), "warning" in result.stderr

    def test_only_what_says_so_gives_an_order(self):
        for content, swapped, warns in [
            ("ip,worker\n10.0.0.1,1\n10.0.0.2,0\n", True, False),
            ("ip,TPU_WORKER_ID\n10.0.0.1,1\n10.0.0.2,0\n", True, False),
            ("ip,index\n10.0.0.1,2\n10.0.0.2,1\n", True, False),
            ("10.0.0.1 slots=4 rank=1\n10.0.0.2 slots=4 rank=0\n", True, False),
            ("1 10.0.0.1\n0 10.0.0.2\n", True, False),
            ("10.0.0.1 1\n10.0.0.2 0\n", True, True),
            ("ip,process_index\n10.0.0.1,1\n10.0.0.2,0\n", False, True),
            ("ip,local_rank\n10.0.0.1,0\n10.0.0.2,0\n", False, False),
            ("ip,id\n10.0.0.1,8812\n10.0.0.2,1031\n", False, False),
            ("ip,id\n10.0.0.1,1\n10.0.0.2,\n", False, True),
            ("5 10.0.0.1\n2 10.0.0.2\n", False, True),
            ("NAME READY RESTARTS IP\na 1/1 1 10.0.0.1\nb 1/1 0 10.0.0.2\n", False, False),
            ("w-1 10.0.0.1\nw-0 10.0.0.2\n", False, True),
        ]:
            self.assertEqual(self.read(content), (["10.0.0.1", "10.0.0.2"][:: -1 if swapped else 1], warns), content)

    def test_an_order_that_is_not_complete_is_refused(self):
        for words, content in [
            ("this row has none", "a worker_id=1\nb\n"),
            ("gap or a repeat", "a worker_id=0\nb worker_id=2\n"),
            ("this row has none", "slice,ip\ns0,10.0.0.1\n,10.0.0.2\n"),
            ("must be alike", "slice,ip\ns0,10.0.0.1\ns0,10.0.0.2\ns1,10.0.0.3\n"),
            ("has 2 slices of 1 host", "slice,ip\ns0,10.0.0.1\ns1,10.0.0.2\n"),
        ]:
            self.refused(words, "hosts", "v4-16", "--hosts-file", "-", stdin=content)

    def test_hosts_prints_each_host_once(self):
        self.assertEqual(
            self.ok("hosts", "v4-16", "--hosts", "a,b,c,d", "--num-slices", "2", "--slice-id", "1"), "c\nd\n"
        )
        self.assertEqual(self.ok("hosts", "v4-8"), "localhost\n")
        self.assertEqual(
            self.ok("hosts", "auto", env={"TPU_ACCELERATOR_TYPE": "v4-16", "TPU_WORKER_HOSTNAMES": "a,b"}), "a\nb\n"
        )
        self.assertEqual(self.objects("env", "v4-16", "--hosts", "a,b", "--worker", "1")[0]["host"], "b")

"""What every kind of launch script must do. A class that mixes this in has `order`, `hosts` and `pre_empt()`."""

import copy
import itertools
import re

from folder_hosts import ENDLESS, REMINDER, SIGNALS
from support import wait_until


class LaunchTrials:
    devices = 8

    def setUp(self):
        super().setUp()
        self.env["DEVICES"] = str(self.devices)

    def script(self, *arguments):
        return self.ok("config", *self.order.split(), *arguments)

    def test_the_life_of_a_slice(self):
        script = self.script("--workdir", "code", "--setup", "touch ready", "--", "sh", "train.sh")
        # Each host waits for the others, so hosts that ran in turn would never end.
        meet = f'echo >>"$TRIAL/met"; until [ $(($(wc -l <"$TRIAL/met") % {self.hosts})) = 0 ]; do sleep 1; done'
        self.write("code/train.sh", f"test -e ready && echo first | tee saved && {meet}")
        labels = re.findall(r"^\[\S+ (\S+)\] first$", self.launch(script).stdout, re.MULTILINE)
        self.assertEqual(len(set(labels)), self.hosts)
        self.check_order(*self.api.requests)
        made = len(self.api.requests)

        self.write("code/train.sh", "echo second >>saved")
        self.launch(script)
        self.assertEqual(self.on_hosts("tpu-job/saved"), ["first\nsecond\n"] * self.hosts)
        self.assertEqual(len(self.api.requests), made)

        self.pre_empt()
        before = copy.deepcopy(self.api.store)
        for other, account in [(script, "you@example.com"), (self.script("--runtime-version", "r"), "me@example.com")]:
            self.env["CLOUDSDK_CORE_ACCOUNT"] = account
            errors = self.launch(other, status=1).stderr
            self.assertIn("another --name", errors)
            self.assertNotIn("delete", errors)
            self.assertEqual(self.api.store, before)

        self.succeed("rm", "-r", "hosts")
        errors = self.launch(script).stderr
        self.assertEqual(self.on_hosts("tpu-job/saved"), ["second\n"] * self.hosts)
        self.assertEqual(len(self.api.requests), made + 1)
        self.delete_as_told(errors)

    def test_a_set_up_that_fails_on_one_host(self):
        setup = 'if mkdir "$TRIAL/failed" 2>/dev/null; then exit 6; fi'
        errors = self.launch(self.script("--setup", setup, "--delete-after", "--", "touch", "ran"), status=6).stderr
        self.assertEqual(len(re.findall(r"^\[vm-w-.*setup failed with status 6$", errors, re.MULTILINE)), 1)
        self.assertNotIn(REMINDER, errors)
        self.assertEqual((self.on_hosts("ran"), self.api.store), ([], {}))

    def test_signals(self):
        script = self.script("--", "sh", "-c", ENDLESS)
        self.api.is_slow = True
        for shell, number in itertools.product(["dash", "bash"], SIGNALS):
            with self.subTest(shell=shell, signal=number):
                self.write("paused", "")
                process = self.start(script, shell)
                wait_until(lambda: self.lines("paused"), seconds=240)
                self.assertIn(" delete tpu-job ", self.interrupt(process, number))
        self.api.is_slow = False
        process = self.start(script)
        self.await_jobs(self.hosts)
        deletions = self.interrupt(process, SIGNALS[self.hosts % 3])
        self.assertEqual(self.running_jobs(), [])
        self.delete_as_told(deletions)

"""Runs the programs of tests/sanitized, with the sanitizer and without."""

import json
import unittest

from support import BUILD, SCRATCH, simulate

SANITIZED = BUILD / "tests/sanitized_programs"
PLAIN = BUILD / "tests/plain_programs"
MACHINE = "gpus=8.0,8.0 memory=16 reuse-addresses=1"


class Case(unittest.TestCase):
    def sanitize(self, *arguments, machine=MACHINE, **env):
        """The program's result, and its findings with their evidence among their other members."""
        log = SCRATCH / "findings.jsonl"
        log.write_text("")
        result = simulate(SANITIZED, *arguments, machine=machine, env={"CUGUARD_LOG": str(log), **env})
        found = [each for line in log.read_text().splitlines() for each in json.loads(line)["findings"]]
        return result, [{**each, **each["evidence"]} for each in found]

    def only_finding(self, *arguments, **options):
        result, found = self.sanitize(*arguments, **options)
        self.assertEqual((result.returncode, len(found)), (0, 1), result.stderr)
        return found[0]

    def assert_has(self, finding, wanted):
        self.assertEqual({key: finding.get(key) for key in wanted}, wanted)

    def assert_unharmed(self, result, *arguments, machine=MACHINE):
        plain = simulate(PLAIN, *arguments, machine=machine)
        self.assertEqual((result.returncode, result.stdout), (0, plain.stdout))
        self.assertNotEqual(plain.stdout, "")

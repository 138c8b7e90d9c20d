"""The sanitizer beside kernels that wait for other work, or outlast its patience."""

import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from sanitized_runs import PLAIN, SANITIZED, Case
from support import simulate, slow

WAITING = [
    "handshake",
    "little_room",
    "three_in_turn",
    "shared_queue",
    "released_by_copy",
    "released_by_host",
    "unseen_waiter",
    "late_streams",
    "allocation_behind",
    "allocation_beside",
    "waited_once",
    "freed_before_scan",
    "few_registers",
    "few_registers_until_event",
    "late_filler",
    "unseen_filler",
    "unseen_streams",
    "behind_host_function",
]
SLOW = [
    "slow_kernel",
    "slow_until_copy",
    "slow_then_more",
    "slow_in_blocking_stream",
    "slow_behind_event",
    "slow_after_event",
    "slow_before_capture",
]
SLOW_AND_INNOCENT = ["slow_before_table", "slow_beside_upload", "slow_beside_capture"]
NEED_TWO_QUEUES = ["waited_once", "few_registers_until_event"]  # also without the sanitizer
WITH_WAITS = [
    *WAITING,
    *SLOW,
    *SLOW_AND_INNOCENT,
    "large_grids",
    "unseen_hoarder",
    "slow_and_overtaken",
    "slow_and_hiding",
    "slow_workers",
    "slow_and_followed",
]


class KernelsThatWait(Case):
    """A deadlock ends the simulator. The programs run together, since each makes the sanitizer wait."""

    def endings(self, programs, machine, queues, *arguments):
        def ending(program):
            options = {"machine": machine, "env": {"CUDA_DEVICE_MAX_CONNECTIONS": queues}}
            plain, sanitized = (simulate(each, program, *arguments, **options) for each in (PLAIN, SANITIZED))
            self.assertEqual(
                (plain.returncode, sanitized.returncode), (0, 0), f"{program}: {sanitized.stderr}"
            )
            self.assertEqual(sanitized.stdout, plain.stdout, program)
            return re.findall(r"(?m)(\S+) (?:\w+ a NaN.*)?\[(?!sanitize.limited)(.*)\]$", sanitized.stderr)

        with ThreadPoolExecutor(len(programs)) as pool:
            return dict(zip(programs, pool.map(ending, programs), strict=True))

    def test_they_end_as_without_the_sanitizer_which_goes_on_watching(self):
        wanted = {each: [("root<float>", "value.nan")] for each in WAITING}
        self.assertEqual(self.endings(WAITING, "in-order=1", None, "bug"), wanted)

    @slow
    def test_they_do_where_a_kernel_may_overtake_one_that_finds_no_room(self):
        programs = [*WAITING, "unseen_hoarder"]
        self.assertEqual(self.endings(programs, "concurrent=1", None), {each: [] for each in programs})

    @slow
    def test_they_do_where_all_streams_share_one_hardware_queue(self):
        programs = [each for each in WAITING if each not in NEED_TWO_QUEUES]
        self.assertEqual(self.endings(programs, "concurrent=1", "1"), {each: [] for each in programs})

    def test_streams_whose_grids_cover_the_gpu_take_turns_and_miss_nothing(self):
        for machine in ("concurrent=1", "concurrent=0"):
            self.assertEqual(
                self.only_finding("large_grids", "bug", machine=machine)["kernel"], "root<float>"
            )


class SlowKernels(Case):
    def test_a_slow_kernel_is_scanned_at_the_next_call_in_its_stream(self):
        for program in SLOW:
            for machine in ("concurrent=1", "concurrent=0"):
                with self.subTest(program, machine=machine):
                    wanted = {"id": "value.nan", "kernel": "root_when_released", "first_index": "17"}
                    self.assert_has(self.only_finding(program, "bug", machine=machine), wanted)
                    self.assertEqual(self.sanitize(program, machine=machine)[0].stderr, "")

    def test_a_slow_kernel_is_not_blamed_for_what_another_stream_writes_later(self):
        found = self.sanitize("slow_and_overtaken", "bug", machine="concurrent=1")[1]
        self.assertEqual([each["id"] for each in found], ["sanitize.limited", "value.nan"])
        self.assertIn("root_when_released", found[0]["first_case"])
        self.assert_has(found[1], {"kernel": "root<float>", "origin": "made here"})

    def test_nor_for_an_overrun_by_what_is_queued_behind_it(self):
        found = self.sanitize("slow_and_followed", "bug", machine="concurrent=1")[1]
        self.assertEqual([each["id"] for each in found], ["sanitize.limited", "memory.overrun"])
        self.assertIn("something wrote past the end", found[1]["summary"])
        self.assertIn("set_all<int>", found[1]["given_to"])

    def test_a_nan_from_a_launch_that_went_unwatched_is_a_warning_when_it_reaches_the_host(self):
        with ThreadPoolExecutor() as pool:
            bug, twin = pool.map(
                lambda word: simulate(SANITIZED, "slow_and_hiding", word, machine="concurrent=1").stderr,
                ("bug", "twin"),
            )
        self.assertRegex(
            bug, r"(?s)warning: cudaMemcpy brought a NaN.*first index +17\n.*given to +root<float>"
        )
        self.assertEqual(re.findall(r"(?m)\[(.*)\]$", twin), ["sanitize.limited"])

    def test_other_work_beside_a_slow_kernel_is_neither_blamed_on_it_nor_harmed(self):
        for program in SLOW_AND_INNOCENT:
            with self.subTest(program):
                result, found = self.sanitize(program, "bug", machine="concurrent=1")
                notes = ["sanitize.limited"] if program == "slow_beside_upload" else []
                self.assertIn([each["id"] for each in found], ([], notes))  # if the copy came in time
                self.assert_unharmed(result, program, "bug", machine="concurrent=1")

    def test_a_nan_that_one_thread_sees_first_is_still_blamed_on_the_other(self):
        found = self.sanitize("slow_workers", "bug", machine="concurrent=1")[1]
        (finding,) = (each for each in found if each["id"] != "sanitize.limited")  # on a busy machine
        self.assert_has(finding, {"id": "value.nan", "launch_number": "2", "count": "32"})


if __name__ == "__main__":
    unittest.main()

"""Unedited programs under <cuguard/sanitize.hpp>: each bug is named, and each twin is left alone."""

import re
import unittest

from sanitized_runs import PLAIN, Case
from shown import blocks, without_rows
from support import BUILD, ROOT, simulate
from test_sanitize_waiting import WITH_WAITS

LAMBDA = "for_each<run_%s(bool)::{lambda(int)#1}>"
UNWRITTEN = "memory that nobody wrote: argument %d, at index %d"
MADE = {"argument": "2", "first_index": "17", "count": "1", "origin": "made here"}

# program: the kernel, and what else the evidence must say
NANS = {
    "nan_float": (
        "root<float>",
        {**MADE, "type": "float", "launch_number": "2 in the process, and 1 from this place"},
    ),
    "nan_double": ("root<double>", {**MADE, "type": "double"}),
    "nan_half": ("root<__half>", {**MADE, "type": "half"}),
    "nan_bf16": ("root<__nv_bfloat16>", {**MADE, "type": "bf16"}),
    "nan_late": ("decay", {"launch_number": "299 in the process, and 150 from this place", "count": "2"}),
    "mask": (
        "softmax",
        {"origin": "made here", "count": "8", "infinity": "in argument 1, at index 0, before the launch"},
    ),
    "accumulator": (
        "accumulate<float>",
        {"origin": UNWRITTEN % (2, 0) + ", if the kernel reads or adds to it; or made here"},
    ),
    "accumulator_double": ("accumulate<double>", {"origin": UNWRITTEN % (2, 0)}),
    "missing_upload": ("twice<float>", {"origin": UNWRITTEN % (1, 0), "count": "300"}),
    "half_used": ("twice<float>", {"origin": UNWRITTEN % (1, 300), "first_index": "300"}),
    "half_used_nan": ("root<float>", {**MADE, "origin": "made here; or " + UNWRITTEN % (1, 300)}),
    "nan_uploaded": ("twice<float>", {"origin": "arrived in argument 1, at index 40"}),
    "nan_from_library": ("twice<float>", {"origin": "arrived in argument 2, at index 0"}),
    "nan_through_library": ("root<float>", MADE),
    "nan_by_value": ("set_all<float>", {"origin": "arrived in argument 2, which is NaN itself"}),
    "nan_member": (
        LAMBDA % "nan_member",
        {"origin": "made here; or it arrived in argument 2, in which a member has the bits of a NaN"},
    ),
    "nan_variable": (
        "amplify",
        {
            "summary": "amplify left a NaN in argument 1",
            "unless": "it came through a __device__ or __constant__ variable, which is not scanned: gain",
        },
    ),
    "sentinels": (
        "twice<float>",
        {"summary": "twice<float> computed with a NAN that an earlier kernel stored"},
    ),
    "nan_narrowed": ("narrow_root", {"first_index": "17", "type": "bf16"}),
    "nan_struct": ("root_of_struct", {**MADE, "argument": "1, the pointer at byte 16"}),
    "nan_lambda": (LAMBDA % "nan_lambda", {"launch_number": "1", "count": "300"}),
    "nan_in_records": ("weigh", {"argument": "2", "count": "1"}),
    "nan_beside_int_max": ((LAMBDA % "nan_beside_int_max").replace("#1", "#2"), {"first_index": "17"}),
    "nan_untyped": ("root_of_struct", {"first_index": "17"}),
    "arena": ("root<float>", MADE),
    "arena_scalar": ("total", {"argument": "2", "first_index": "0", "count": "1"}),
    "chunks": ("root<float>", {**MADE, "first_index": "250"}),
    "streams": ("root<float>", {**MADE, "first_index": "50"}),
    "nan_managed": ("root<float>", MADE),
    "threads": ("root<float>", {**MADE, "first_index": "0"}),
    "two_gpus": ("root<float>", MADE),
    "markers": ("root<float>", {"first_index": "17", "count": "1"}),
    "after_reset": ("root<float>", MADE),
    "after_upload": ("root_in_strides", {"first_index": "529", "origin": "made here"}),
    "polled": ("root<float>", MADE),
    "pending_error": ("root<float>", MADE),
}
OVERRUNS = {
    "one_past": (
        "twice<float>",
        {"argument": "2", "written": "element 300", "allocated_in": "float* fresh<float>"},
    ),
    "one_past_bf16": ("twice<__nv_bfloat16>", {"written": "element 300"}),
    "no_bounds_test": ("copy_all", {"written": "elements 300 to 383"}),
    "last_bin": ("histogram", {"argument": "2", "written": "element 11"}),
    "odd_bytes": ("set_all<char>", {"written": "byte 13"}),
    "overrun_struct": ("root_of_struct", {"argument": "1, the pointer at byte 16"}),
    "overrun_lambda": (LAMBDA % "overrun_lambda", {"argument": "2, the pointer at byte 0"}),
    "overrun_pool": ("set_all<float>", {"written": "element 300"}),
    "extra_row": ("fill_image", {"written": "elements 640 to 649"}),
    "overrun_in_library": (None, {"buffer": "1200 bytes at 0xd000000000000"}),
    "overrun_before_free": (None, {"written": "byte 1202"}),
    "overrun_through_table": (None, {"in": "run_overrun_through_table"}),
    "long_copy": (None, {"bytes": "1204, where there is room for 1200"}),
    "long_download": (None, {"bytes": "120000, where there is room for 1200"}),
    "long_memset": (None, {"bytes": "1200, where there is room for 1196", "in": "run_long_memset"}),
}
# program: the range, and the launch that had the buffer
UNINITIALISED = {
    "short_grid": ("elements 256 to 299", "twice<float> at "),
    "last_integer": ("element 299", "set_all<int> at "),
    "wrong_output": ("bytes 0 to 1199", "no guarded launch"),
    "padding": ("bytes 4784 to 4799", "label_all at "),
    "missing_column": ("some of elements 9 to 521", "fill_image at "),
    "fresh_on_a_stream": ("elements 296 to 299", "set_all<float> at "),
}
OTHER_BUGS = ["overflow", "freed", "other_gpu", "fault", "second_nan", "narrow_pitch"]
LIMITED = {
    "capture": "in a graph",
    "address_comes_back": "did not see allocated",
    "all_memory": "no room",
}
EXACT_FITS = ["exact_fit", "exact_fit_in_rows", "exact_fit_in_pool"]


class SeededBugs(Case):
    def test_each_program_is_in_a_table(self):
        listed = [*NANS, *OVERRUNS, *UNINITIALISED, *OTHER_BUGS, *LIMITED, *EXACT_FITS, *WITH_WAITS]
        listed += [
            "busy_gpu",
            "shares_of_memory",
            "until_full",
            "beside_managed",
            "leak_check",
            "refused_first",
        ]
        self.assertCountEqual(simulate(PLAIN).stdout.split(), listed)

    def test_a_nan_or_an_overrun_is_reported_once_with_its_kernel(self):
        for name, table in (("value.nan", NANS), ("memory.overrun", OVERRUNS)):
            for program, (kernel, evidence) in table.items():
                with self.subTest(program):
                    severity = "warning" if program == "nan_untyped" else "error"
                    finding = self.only_finding(program, "bug")
                    self.assert_has(finding, {"id": name, "severity": severity, "kernel": kernel, **evidence})

    def test_a_copy_that_only_the_red_zone_has_room_for_fails_as_it_does_without(self):
        for program in ("long_copy", "long_memset", "narrow_pitch"):
            self.assert_unharmed(self.sanitize(program, "bug")[0], program, "bug")

    def test_the_first_later_nan_of_another_origin_is_a_warning(self):
        found = [(each["severity"], each["kernel"]) for each in self.sanitize("second_nan", "bug")[1]]
        self.assertEqual(found, [("error", "root<float>"), ("warning", "twice<float>")])

    def test_a_launch_that_was_refused_is_not_blamed(self):
        found = self.sanitize("refused_first", "bug")[1]
        self.assertEqual([each["id"] for each in found], ["launch.block-too-large", "value.nan"])
        self.assertEqual(found[1]["kernel"], "root<float>")

    def test_a_finding_has_the_line_of_its_launch(self):
        place = self.only_finding("mask", "bug")["location"]
        source = (BUILD / place["file"]).read_text().splitlines()
        self.assertIn("softmax<<<8, 8>>>", source[place["line"] - 1])

    def test_unwritten_memory_that_reaches_the_host_is_a_warning_with_its_range(self):
        for program, (unwritten, launch) in UNINITIALISED.items():
            with self.subTest(program):
                finding = self.only_finding(program, "bug")
                wanted = {"id": "memory.uninitialised", "unwritten": f"{unwritten} of the allocation"}
                self.assert_has(finding, {**wanted, "severity": "warning"})
                self.assertIn(launch, finding["given_to"])

    def test_a_pointer_that_is_no_good_is_a_warning_with_its_place(self):
        wanted = {"severity": "warning", "kernel": "twice<float>", "argument": "1"}
        freed = {"id": "memory.freed", "freed_in": "release_early"}
        self.assert_has(self.only_finding("freed", "bug"), {**wanted, **freed})
        remote = {"id": "memory.wrong-device", "allocated_in": "float* fresh<float>"}
        self.assert_has(self.only_finding("other_gpu", "bug"), {**wanted, **remote})

    def test_a_fault_shows_the_arguments_of_its_suspect(self):
        arguments = (
            r"^1: 8 bytes into a buffer of 1200 bytes \(room for 298 of float\); 2: a struct of 24 bytes; "
            r"2 at byte 8: FREED in release_early, .*; 2 at byte 16: HOST memory at 0x\w+; 3: NULL; "
            r"4: a buffer of 32 bytes .*; 5: 3; 6: 0.5$"
        )
        self.assertRegex(self.only_finding("fault", "bug")["arguments_1"], arguments)
        self.assertRegex(self.sanitize("fault", "bug", CUGUARD_SYNC="1")[1][0]["arguments"], arguments)


class Example(Case):
    def test_the_guide_shows_its_report_and_its_fix_works(self):
        example = BUILD / "examples/training_nan"
        report = re.sub(r"^\S*examples/", "examples/", simulate(example).stderr)
        self.assertEqual(without_rows(report, "allocated at"), blocks("guide/wrong-results.md")[0])
        self.assertIn(report.splitlines()[0], (ROOT / "README.md").read_text())
        mended = simulate(example, "1e-7")
        self.assertEqual(mended.stderr, "")
        self.assertNotIn("nan", mended.stdout)


class CorrectTwins(Case):
    def test_they_get_nothing_and_compute_the_same(self):
        for program in [*NANS, *OVERRUNS, *UNINITIALISED, *OTHER_BUGS]:
            with self.subTest(program):
                result, _ = self.sanitize(program)
                self.assertEqual(result.stderr, "")
                self.assert_unharmed(result, program)

    def test_what_cannot_be_watched_is_said_once_and_does_no_harm(self):
        for program, words in LIMITED.items():
            with self.subTest(program):
                result, found = self.sanitize(program)
                self.assertEqual([each["id"] for each in found], ["sanitize.limited"])
                self.assertIn(words, found[0]["summary"])
                self.assert_unharmed(result, program)

    def test_a_gpu_that_is_too_busy_for_a_fill_does_not_hold_the_program_up(self):
        result, found = self.sanitize("busy_gpu")
        self.assertEqual({each["id"] for each in found}, {"sanitize.limited"})
        self.assertIn("too busy", found[0]["summary"])
        self.assert_unharmed(result, "busy_gpu")

    def test_no_kernel_runs_unasked_where_that_could_crash_a_user_of_managed_memory(self):
        machine = "unsupported=concurrent-managed"
        result, found = self.sanitize("beside_managed", machine=machine)
        self.assertEqual({each["id"] for each in found}, {"sanitize.limited"})
        self.assert_unharmed(result, "beside_managed", machine=machine)

    def test_on_a_gpu_that_the_build_does_not_fit_the_limit_is_said_beside_the_refused_launch(self):
        result, found = self.sanitize("one_past", machine="gpus=7.5")
        self.assertIn("scan kernel cannot run", found[0]["summary"])
        self.assertEqual({each["id"] for each in found[1:]}, {"arch.no-image"})
        self.assert_unharmed(result, "one_past", machine="gpus=7.5")


class FullGpu(Case):
    def test_the_free_memory_is_as_without_the_sanitizer(self):
        self.assert_unharmed(self.sanitize("leak_check")[0], "leak_check")

    def test_what_fits_without_the_sanitizer_is_had_with_it(self):
        for program in (*EXACT_FITS, "until_full", "shares_of_memory"):
            with self.subTest(program):
                result, found = self.sanitize(program)
                self.assert_unharmed(result, program)
                self.assertEqual({each["id"] for each in found}, {"sanitize.limited"})
                self.assertIn("was given managed memory", found[-1]["summary"])

    def test_the_memory_that_stands_in_is_watched_too(self):
        for program in EXACT_FITS:
            with self.subTest(program):
                self.assert_has(
                    self.sanitize(program, "bug")[1][-1], {"id": "memory.overrun", "kernel": "set_all<float>"}
                )

    def test_without_managed_memory_the_shortage_is_owned_up_to(self):
        result, found = self.sanitize("until_full", machine="memory=8 unsupported=managed")
        self.assertLess(int(result.stdout.split()[0]), 128)
        self.assertIn("the memory that the sanitizer uses", found[-1]["summary"])


class Switches(Case):
    def ids(self, program, **env):
        return [each["id"] for each in self.sanitize(program, "bug", **env)[1]]

    def test_infinity_is_reported_only_on_request(self):
        self.assertEqual(self.ids("overflow"), [])
        finding = self.only_finding("overflow", "bug", CUGUARD_SANITIZE=" Memory, INF")
        self.assert_has(finding, {"id": "value.inf", "kernel": "exponential", "origin": "made here"})

    def test_each_check_runs_alone(self):
        self.assertEqual(self.ids("nan_float", CUGUARD_SANITIZE="nan"), ["value.nan"])
        self.assertEqual(self.ids("nan_float", CUGUARD_SANITIZE="memory"), [])
        self.assertEqual(self.ids("one_past", CUGUARD_SANITIZE="memory"), ["memory.overrun"])
        self.assertEqual(self.ids("short_grid", CUGUARD_SANITIZE="nan"), [])

    def test_switched_off_even_a_buggy_program_is_as_it_was(self):
        for switch in ("CUGUARD_SANITIZE", "CUGUARD_AUTO"):
            result, found = self.sanitize("accumulator", "bug", **{switch: "off"})
            self.assertEqual(found, [])
            self.assert_unharmed(result, "accumulator", "bug")

    def test_an_unknown_word_is_named_and_the_checks_still_run(self):
        _, found = self.sanitize("nan_float", "bug", CUGUARD_SANITIZE="nans")
        self.assertEqual([each["id"] for each in found], ["input.invalid", "value.nan"])
        self.assertIn('CUGUARD_SANITIZE has "nans"', found[0]["summary"])

    def test_exit_ends_the_program_at_an_error_even_if_no_call_follows_and_not_at_a_warning(self):
        for program, status in (("nan_float", 1), ("nan_managed", 1), ("one_past", 1), ("short_grid", 0)):
            with self.subTest(program):
                result, found = self.sanitize(program, "bug", CUGUARD_AUTO="exit")
                self.assertEqual((result.returncode, len(found)), (status, 1))


if __name__ == "__main__":
    unittest.main()

"""Jobs as a centre runs them: killed, started by scripts, and judged in seconds."""

import json
import re
import unittest
from typing import Any

from jobs import BIN, HAS_HOOK, PROGRAM, REMAP, TWO_HOSTS, Job
from test_placing import BY_SLOT, PAIRS

PHASES = str(BIN / "pmpi_phases")
BOTH = ["--record=app.mtx", "--place=app.mtx", *BY_SLOT]
FAR_PAIRS = {(rank, rank ^ 2) for rank in range(4)}
LEAKY = {"ASAN_OPTIONS": "detect_leaks=0"}
OWN_ARGUMENT = ["sh", "-c", 'exec "$@" "rank${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"', "sh"]


class Verdict(Job):
    @property
    def program(self) -> dict[str, Any]:
        return dict(self.report["program"])

    def kill(self, *steps: str) -> None:
        command = [REMAP, "run", *BOTH, "--report=report.json", PHASES, *steps]
        self.assertNotEqual(self.launch(4, command, **LEAKY), 0)

    def expect_half_of_the_loop(self) -> None:
        steps = re.findall(r"rank (\d) made (\d+) steps", self.stdout)
        self.assertTrue(steps)
        for rank, count in steps:
            self.assertGreaterEqual(self.recording()[int(rank), int(rank) ^ 2], 500 * int(count))
        self.assertFalse(self.program["complete"])
        self.assertIn("had not ended", self.report["verdict"][0])

    def test_a_killed_job_places_the_next(self) -> None:
        self.kill("loop:5", "term")
        self.assertIn("app.mtx does not exist yet", self.stderr)
        self.expect_half_of_the_loop()
        self.assertIn("The next run will be placed", self.program["verdict"])
        fuller = self.recording()
        for ending in "abort", "exit":
            self.kill("swap:2:1000:1", "pause:2", "swap:2:0:1", "late:9", "loop:0", ending)
            self.assertIn("remap: 2 of 4 ranks moved", self.stderr)
            self.assertEqual(self.recording(), fuller)
        self.run_reported(4, [*BOTH, PHASES, "swap:2:8:1"])
        self.assertIn("delete that file to replace it", self.stderr)
        self.assertEqual(self.recording(), fuller)

    def test_any_ending_leaves_the_files(self) -> None:
        for ending in "abort", "exit":
            (self.folder / "app.mtx").unlink(missing_ok=True)
            self.kill("loop:3", ending)
            self.expect_half_of_the_loop()

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_rank_zero_may_wait_throughout(self) -> None:
        self.kill("idle", "loop:3", "term")
        self.expect_half_of_the_loop()

    def test_many_short_messages_outweigh_one_long(self) -> None:
        for _ in range(2):
            self.run_reported(4, [*BOTH, PHASES, "swap:2:524288:1", "swap:1:8:2000"])
        self.assertEqual(self.recording("%m ")[0, 1], 2000)
        self.assertFalse(self.program["placed"])
        self.assertIn("no order is faster for the traffic in app.mtx", self.stderr)
        self.assertIn("The launched order was kept", self.program["verdict"])
        self.assertNotIn("--place", self.program["verdict"])

    def test_the_start_can_be_left_out(self) -> None:
        start, rest = "swap:1:524288:1", "swap:2:8:3"
        for words in [
            [PHASES, "control:0", start, "control:1", rest, "control:0", start],
            ["--record-after=1.5s", PHASES, start, "pause:2", rest],
        ]:
            self.run_reported(4, ["--record=app.mtx", *words])
            self.assertEqual(self.recording(), dict.fromkeys(FAR_PAIRS, 24))
            self.assertIn("The recorded part of the run", self.report["verdict"][0])
        self.run_reported(4, ["--record=app.mtx", "--record-after=100", PHASES, start])
        self.assertIn("shorter than record-after", self.stderr)
        self.assertEqual(self.recording(), dict.fromkeys(FAR_PAIRS, 24))

    def test_a_placed_run_says_that_it_lost(self) -> None:
        place = ["--place", self.write("a.mtx", PAIRS), *BY_SLOT]
        self.run_reported(4, [*place, PHASES, "swap:1:1024:3000"])
        self.assertIn("predicted to have lost", self.program["verdict"])
        self.assertLess(self.program["predicted_placing_seconds"], 0)
        ranks = [(rank["launched"], rank["host"]) for rank in self.program["ranks"]]
        self.assertEqual(ranks, [(0, "n0"), (2, "n1"), (1, "n0"), (3, "n1")])
        self.assertIn("files on a host's own disk stay there", self.stderr)

    def test_what_pins_the_ranks_is_named(self) -> None:
        words = [
            "--place",
            self.write("a.mtx", PAIRS),
            *BY_SLOT,
            *OWN_ARGUMENT,
            PHASES,
            "swap:2:8:9",
        ]
        self.run_reported(4, words)
        for text in self.stderr, self.program["verdict"]:
            self.assertRegex(text, "differ in their arguments.*--assume-interchangeable")
        self.assertFalse(self.program["placed"])
        self.run_reported(4, ["--assume-interchangeable", *words])
        self.assertTrue(self.program["placed"])

    def test_one_host_tells_of_several(self) -> None:
        self.run_reported(4, ["--observe", PHASES, "swap:2:300000:3", "swap:1:300000:1"])
        self.assertRegex(self.program["verdict"], "On 2 hosts .* by 67%")

    def test_a_late_rank_is_no_gain_for_placing(self) -> None:
        self.run_reported(4, ["--observe", *BY_SLOT, PHASES, "late:1", "swap:2:256:20"])
        program = self.program
        shares = [program[f"{share}_seconds"] for share in ("computing", "waiting", "moving")]
        self.assertAlmostEqual(sum(shares), program["seconds"], 6)
        self.assertEqual(program["late_ranks"], [1])
        self.assertIn("The others wait for rank 1.", self.report["verdict"][0])
        self.assertLessEqual(program["predicted_placing_seconds"], program["seconds"] - 2)

    def test_nothing_is_claimed_for_traffic_that_was_not_seen(self) -> None:
        self.run_reported(4, ["--observe", *BY_SLOT, PHASES, "swap:2:256:1", "file"], **LEAKY)
        self.assertIn("cannot tell", self.program["verdict"])
        self.assertIsNone(self.program["predicted_placing_seconds"])

    def test_nothing_is_claimed_for_sums_that_fit_any_order(self) -> None:
        self.run_reported(4, ["--record=app.mtx", *TWO_HOSTS, PROGRAM, "one_large_sum"])
        self.assertEqual(self.program["predicted_placing_seconds"], 0)

    def test_the_text_begins_with_the_verdict_and_claims_no_bytes(self) -> None:
        command = [REMAP, "run", "--report", *TWO_HOSTS, PROGRAM, "one_large_sum"]
        self.expect_success(self.launch(4, command))
        self.assertRegex(self.stderr, r"remap report: .*\nremap's collectives saved 0\.000 s")
        self.assertNotIn("kept off", self.stderr)

    def test_paths_name_the_ranks_and_the_job(self) -> None:
        flags = ["--record=app-%n.mtx", "--place=app-%n.mtx", "--report=%%n-%j-5%.json", *BY_SLOT]
        for job, ranks in ("71", 4), ("72", 2), ("73", 4):
            command = [REMAP, "run", *flags, PHASES, f"swap:{ranks // 2}:8:1"]
            self.expect_success(self.launch(ranks, command, JOB_ID=job))
            report = json.loads((self.folder / f"%n-{job}-5%.json").read_text(encoding="utf-8"))
            self.assertEqual(report["program"]["placed"], job == "73")
        self.assertEqual(
            {path.name for path in self.folder.glob("app*")}, {"app-2.mtx", "app-4.mtx"}
        )

    def test_a_page(self) -> None:
        hosts = ["--hosts=a,<b>", "--topology=core:2 pu:1"]
        flags = ["--place", self.write("a.mtx", PAIRS), "--report=r.html", *hosts]
        self.expect_success(self.launch(4, [REMAP, "run", *flags, PHASES, "swap:2:8:9"]))
        page = (self.folder / "r.html").read_text(encoding="utf-8")
        self.assertIn("<p>Placing is predicted to have saved", page)
        self.assertEqual((page.count("<b>"), page.count("&lt;b&gt;")), (0, 2))
        cells = re.findall(r"<rect x=(\d) y=(\d)", page)
        self.assertEqual([int(x) ^ int(y) for x, y in cells], [2] * 4 + [1] * 4)


if __name__ == "__main__":
    unittest.main()

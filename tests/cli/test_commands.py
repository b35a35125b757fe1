"""Flags, help, errors, the terminal, and what show, list and sweep report."""

from __future__ import annotations

import contextlib
import os
import pty
import re
import shlex
import subprocess
import unittest

from tool import BY_NODE, ENVIRONMENT, HOST, REMAP, RING, SWITCHES, TOP, ToolTest, keyed

MANUAL = TOP / "tools/remap/remap.1"


class Usage(ToolTest):
    def test_help_and_manual_cover_every_command_and_flag(self) -> None:
        commands = re.findall(r"^  (\w+) +[A-Z]", self.text("--help"), re.M)
        manual = MANUAL.read_text().replace("\\-", "-")
        self.assertLessEqual({"show", "plan", "sweep", "export", "list"}, set(commands))
        self.assertRegex(self.text("--version"), r"^remap \d+\.\d+\.\d+\n$")
        for command in commands:
            text = self.text(command, "--help")
            self.assertEqual(text, self.text("help", command))
            self.assertIn(f"remap {command} ", text.partition("Examples")[2])
            self.assertIn(f'.SS "remap {command}"', manual)
            for flag in re.findall(r"^  (--[a-z-]+)", text, re.M):
                self.assertTrue(flag in manual, f"the manual lacks {command} {flag}")

    def test_mistakes_are_usage_errors_with_a_suggestion(self) -> None:
        for cause, *words in [
            ("give a command",),
            ("did you mean 'plan'", "plna"),
            ("did you mean '--map-by'", "plan", "--map-bi", "node"),
            ("did you mean '--ranks'", "plan", "-ranks", "4"),
            ("did you mean 'allreduce'", "plan", "--collective", "alreduce"),
            ("did you mean 'ring'", "plan", "--collective", "allreduce", "--algorithm", "rign"),
            ("did you mean 'ring'", "sweep", "--algorithm", "rsa,rign"),
            ("did you mean 'ring'", "sweep", "--collective=allreduce,bcast", "--algorithm=rign"),
            ("did you mean 'chain'", "sweep", "--collective=all", "--algorithm=chian"),
            ("radix is '1'", "sweep", "--collective=allreduce,bcast", "--algorithm=ring:radix=1"),
            ("'foo' is not valid", "sweep", "--map-by", "core,foo"),
            ("did you mean 'scotch'", "plan", *RING, "--mapper", "scoth"),
            ("did you mean 'scotch'", "sweep", "--mapper", "none,scoth"),
            ("did you mean 'package'", "plan", *RING, "--map-by", "pakage"),
            ("did you mean 'slurm'", "export", *RING, "--format", "slrum"),
            ("did you mean 'settings'", "list", "setings"),
            ("--ranks needs a value", "plan", "--ranks", "--json"),
            ("--json takes no value", "list", "--json=yes"),
            ("unexpected argument 'x'", "plan", "x"),
            ("give one of", "plan"),
            ("give only one of", "plan", *RING, "--grid", "2x2"),
            ("--periodic goes with --grid", "plan", *RING, "--periodic"),
            ("'0' is not a whole number", "plan", *RING, "--ranks", "0"),
            ("'4Q' is not a size", "plan", *RING, "--bytes", "4Q"),
            ("0 is not from 1", "plan", *RING, "--bytes", "0"),
            ("not a multiple", "plan", *RING, "--bytes", "10", "--element", "4"),
            ("from 0 to 31", "plan", *BY_NODE, "--collective", "bcast", "--root", "32"),
            ("'4x' is not a list of sizes", "plan", "--grid", "4x"),
            ("2 dimensions, not 3", "plan", "--grid", "2x2", "--weights", "1,2,3"),
            ("'1' is not valid", "plan", *RING, "--radix", "1"),
            ("only one of --json", "show", "--json", "--csv"),
            ("range of up to", "sweep", "--map-by", "random:5-1"),
            ("nor a range", "sweep", "--bytes", "4M:1K"),
            ("empty item", "sweep", "--bytes", "4M,,1K"),
            ("such as 4x8", "sweep", "--shape", "4"),
            ("go with --run", "sweep", "--bench", "x"),
        ]:
            with self.subTest(words):
                self.assert_refused(2, cause, *words)

    def test_every_command_refuses_a_bad_setting(self) -> None:
        for command in "show", "plan", "sweep", "export", "list", "run", "tune":
            for cause, flag in [
                ("did you mean 'ring'", "--allgather=rign"),
                ("'foo' is no mapper", "--mapper=foo"),
                ("'file:' is no mapper", "--mapper=file:"),
                ("'foo' is not valid", "--map-by=foo"),
                ("'0' is not a count", "--hosts=0"),
                ("bad host list", "--hosts=n[3-"),
                ("nor a synthetic string", "--topology=foo:3"),
            ]:
                with self.subTest((command, flag)):
                    self.assert_refused(2, cause, command, flag)
        for flag in "--hosts=file:absent", "--topology=absent.xml":
            self.assert_refused(1, "cannot read absent", "show", flag)

    def test_a_fault_of_the_site_is_no_usage_error(self) -> None:
        for setting in "map-by", "mapper", "rankfile", "allreduce":
            site = self.write("site.conf", f"{setting} = foo\n")
            for words in ("plan", *RING), ("sweep",):
                done = self.execute(REMAP, *words, *HOST, status=1, REMAP_SITE_CONFIG=site)
                self.assertIn(f"site configuration: setting {setting}", done.stderr)

    def test_help_names_values_and_the_drop_ins_flags(self) -> None:
        for command in "plan", "sweep":
            for value in "heuristic", "file:PATH", "l3cache", "block:cyclic":
                self.assertIn(value, self.text(command, "--help").partition("Examples")[0])
        for flag in "--report", "--observe", "--reorder":
            self.assertIn(f"\n  {flag}", self.text("run", "--help"))

    def test_too_many_ranks_need_oversubscription(self) -> None:
        words = ("plan", *RING, *HOST, "--hosts", "2", "--ranks", "17")
        self.assert_refused(1, "turn on oversubscribe", *words)
        self.assertIn("share cores", " ".join(self.json(*words, "--oversubscribe")["warnings"]))
        self.assert_refused(1, "only 8 ranks", "plan", *HOST, "--ranks", "8", "--grid", "3x3")

    def on_terminal(self, *words: str, **variables: str) -> bytes:
        """What appears until the tool ends, or is stopped after showing a progress bar."""
        ours, theirs = pty.openpty()
        environment = ENVIRONMENT | {"TERM": "xterm"} | variables
        seen = b""
        with subprocess.Popen(
            [REMAP, *words], stdout=theirs, stderr=theirs, env=environment
        ) as job:
            os.close(theirs)
            with contextlib.suppress(OSError):
                while b"] " not in seen and (more := os.read(ours, 4096)):
                    seen += more
            job.kill()
        os.close(ours)
        return seen

    def test_colour_and_progress_only_on_a_terminal(self) -> None:
        self.assertIn(b"\033[1m", self.on_terminal("list", "mappers"))
        self.assertNotIn(b"\033", self.on_terminal("list", "mappers", NO_COLOR="1"))
        self.assertNotIn(b"\033", self.on_terminal("list", "mappers", PMI_RANK="0"))
        self.assertNotIn("\033", self.text("list"))
        long = ("sweep", *HOST, "--hosts", "64", "--map-by", "random:1-9999")
        self.assertIn(b"Planning [", self.on_terminal(*long))


class Reports(ToolTest):
    def test_list_tells_where_each_value_comes_from(self) -> None:
        site = self.write("site.conf", "radix = 4\nsegment = 1K\nmapper = none\n")
        report = self.json("list", "--mapper=Scotch", REMAP_SITE_CONFIG=site, REMAP_SEGMENT="2K")
        found = {row["setting"]: (row["value"], row["source"]) for row in report["settings"]}
        self.assertEqual(found["radix"], ("4", site))
        self.assertEqual(found["segment"], ("2K", "REMAP_SEGMENT"))
        self.assertEqual(found["mapper"], ("scotch", "--mapper"))
        self.assertEqual(found["hosts"], (None, "default"))
        self.assertEqual(len(report["collectives"]), 17)
        self.assertEqual(len(self.csv("list", "algorithms")), len(report["algorithms"]))

    def test_show_gives_places_and_distances(self) -> None:
        words = ("show", "--topology", "pack:2 core:2 pu:1", "--hosts", "2", "--map-by", "package")
        report = self.json(*words)
        self.assertEqual(report["host"], ["n0"] * 4 + ["n1"] * 4)
        self.assertIn("rank 5: n1 package 1 core 2\n", self.text(*words))
        # 2, and twice the weights of a core (1), a package (8), a NUMA node (4) and a host (100).
        self.assertEqual(report["distances"][0], [0, 20, 4, 20, 228, 228, 228, 228])
        rows = [[int(cell) for cell in row.values()][1:] for row in self.csv(*words)]
        self.assertEqual(rows, report["distances"])
        uneven = self.execute(REMAP, "show", *HOST, "--hosts", "a:4,b:2")
        self.assertRegex(uneven.stderr, "warning: .*hosts")

    def test_a_sweep_warns_of_every_binding_once(self) -> None:
        self.text("show", *HOST, "--hosts", "a:4,b:2", "--save", "uneven")
        warnings = self.json("sweep", *BY_NODE, "--machine", "uneven")["warnings"]
        self.assertRegex("\n".join(warnings), "^binding uneven: hosts hold unequal.*$")
        warnings = self.json("sweep", *HOST, "--hosts", "a:4,b:2")["warnings"]
        self.assertRegex("\n".join(warnings), "^hosts hold unequal.*$")
        self.assertEqual(self.json("sweep", *BY_NODE)["warnings"], [])

    def test_the_manual_names_every_json_key(self) -> None:
        manual = (TOP / "docs/tool.md").read_text(encoding="utf-8")
        for words in ("show",), ("plan", *RING), ("sweep",), ("export", *RING):
            table = manual.partition(f"| `{words[0]}` | Value |")[2].partition("\n\n")[0]
            report = self.json(*words, *BY_NODE)
            rows = [value[0] for value in report.values() if isinstance(value, list) and value]
            keys = set(report).union(*(row for row in rows if isinstance(row, dict)))
            self.assertEqual(keys - set(re.findall(r"`(\w+)`", table)), {"warnings", "inputs"})

    def test_a_range_of_sizes_has_both_ends_once(self) -> None:
        rows = self.csv("sweep", *BY_NODE, "--mapper=none", "--bytes=8:1K,64,1K")
        self.assertEqual([int(row["bytes"]) for row in rows], [8, 64, 512, 1024])

    def test_a_sweep_is_its_plans(self) -> None:
        rankfile = self.write("ranks", self.text("export", *BY_NODE, *RING))
        rows = self.csv(
            "sweep", *HOST, "--hosts", "4", "--map-by", "block:cyclic,random:1-2",
            "--shape", "8x1,2x4", "--rankfile", rankfile, "--collective", "allreduce,bcast",
            "--algorithm", "ring,binomial,auto", "--mapper", "none,heuristic", "--bytes=1K:1M:32",
        )  # fmt: skip
        self.assertEqual(len(rows), (3 * 2 + 1) * 4 * 2 * 3)
        for row in rows[::7]:
            map_by, _, shape = row["binding"].partition(" ")
            ranks, _, cpus = shape.partition("x")
            binding = ["--map-by", map_by, "--ranks-per-host", ranks, "--cpus-per-rank", cpus]
            call = [f"--{key}={row[key]}" for key in ("collective", "algorithm", "mapper", "bytes")]
            binding = binding if shape else ["--rankfile", rankfile]
            plan = self.json("plan", *HOST, "--hosts", "4", *binding, *call)
            self.assertAlmostEqual(
                float(row["predicted_seconds"]) / plan["predicted_seconds"], 1, 4
            )
            off_host = keyed(plan["levels"], "level")["host"]["after_bytes"]
            self.assertEqual(int(row["predicted_off_host_bytes"]), off_host)
            self.assertEqual(row["measured_seconds"], "")

    def test_a_sweep_of_a_grid_or_a_graph_is_its_plans(self) -> None:
        graph = self.write("g.csv", "0,0,0,9\n0,0,7,0\n0,7,0,0\n9,0,0,0\n")
        job = (*HOST, "--hosts", "4")
        for subject in ("--grid", "4x2", "--periodic"), ("--graph", graph, "--bytes", "1M"):
            rows = self.json("sweep", *job, *subject, "--shape", "8x1,2x4,4x2")["results"]
            self.assertEqual([row["ranks"] for row in rows], [32] * 6 + [8] * 6 + [16] * 6)
            for row in rows:
                binding = (f"--map-by={row['binding'].split()[0]}", f"--mapper={row['mapper']}")
                ranks, cpus = row["binding"].split()[1].split("x")
                shape = (f"--ranks-per-host={ranks}", f"--cpus-per-rank={cpus}")
                plan = self.json("plan", *job, *subject, *binding, *shape)
                self.assertEqual(row["predicted_seconds"], plan["predicted_seconds"])
                self.assertEqual(row["busiest_link"], plan["busiest_links"][1]["link"])
                off_host = keyed(plan["levels"], "level")["host"]["after_bytes"]
                self.assertEqual(row["predicted_off_host_bytes"], off_host)
        self.assert_refused(2, "only one of", "sweep", "--grid=2", "--collective=bcast")
        self.assert_refused(2, "--run times collectives", "sweep", "--grid=2", "--run")

    def test_a_sweep_names_the_best_binding(self) -> None:
        words = ("sweep", *HOST, "--hosts", "4", "--map-by", "node,core", "--grid", "32")
        sweep = self.json(*words)
        node, _, core, _ = (row["predicted_seconds"] for row in sweep["results"])
        self.assertEqual(sweep["best_binding"], "core")
        self.assertIn("the best binding is core (core by core)", sweep["summary"])
        self.assertIn(f"node (round the hosts), takes {node / core:.2f} times", sweep["summary"])
        self.assertIn(sweep["summary"], self.text(*words))
        page = self.text(*words, "--html", "-")
        self.assertLess(page.index(sweep["summary"]), page.index("<svg"))
        self.assertEqual(re.findall("<h2>(.*?)<", page)[0], "The bindings compared")
        alike = self.json("sweep", *HOST, "--map-by", "core,slot")
        self.assertIn("no binding is 1% faster", alike["summary"])

    def test_every_report_records_its_inputs(self) -> None:
        job = (*BY_NODE, "--network", self.write("net", SWITCHES), "--link-bandwidth=100Mb/s")
        for words in ("show",), ("plan", *RING), ("sweep",), ("export", *RING), ("list",):
            inputs = self.json(*words, *job, REMAP_UPLINK_BANDWIDTH="1GB/s")["inputs"]
            self.assertEqual(shlex.split(inputs["command"]), ["remap", *words, *job, "--json"])
            self.assertEqual(f"remap {inputs['version']}\n", self.text("--version"))
            self.assertEqual((inputs["binding"], inputs["network"]), ("node", "net"))
            self.assertEqual((inputs["link_bandwidth"], inputs["uplink_bandwidth"]), (12.5e6, 1e9))
            self.assertEqual(inputs["other_settings"], "uplink-bandwidth=1GB/s (environment)")
        for words in ("show",), ("plan", *RING), ("sweep",):
            inputs = self.text(*words, *job, "--html=-").partition("<h2>Inputs")[2]
            for part in f"remap {words[0]} ", ">node<", ">net<", ">12.5 MB/s<":
                self.assertIn(part, inputs)


if __name__ == "__main__":
    unittest.main()

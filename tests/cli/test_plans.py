"""What plan and export give, against figures worked out here."""

from __future__ import annotations

import itertools
import os
import re
import unittest
from pathlib import Path

from tool import BIN, BY_NODE, HOST, REMAP, RING, SWITCHES, ToolTest, keyed


class Plans(ToolTest):
    def test_a_ring_leaves_each_object_once(self) -> None:
        plan = self.json("plan", *BY_NODE, *RING, "--network", self.write("net", SWITCHES))
        edge = 2 * 31 * (1 << 20) // 32
        levels = keyed(plan["levels"], "level")
        for level, before, after in ("switch", 16, 2), ("host", 32, 4), ("package", 32, 8):
            found = [levels[level][f"{key}_bytes"] for key in ("before", "after", "bound")]
            self.assertEqual(found, [before * edge, after * edge, after * edge])
        self.assertEqual(list(levels), ["switch", "host", "numa", "package", "core"])
        self.assertEqual(sorted(plan["order"]), list(range(32)))
        self.assertEqual(plan["host"], [f"n{rank % 4}" for rank in range(32)])
        self.assertLess(plan["predicted_seconds"], plan["predicted_before_seconds"] / 2)
        self.assertEqual(
            list(keyed(plan["mappers"], "mapper")), ["none", "heuristic", "scotch", "auto"]
        )

    def test_auto_is_also_compared_with_the_best_algorithm_as_launched(self) -> None:
        call = (*BY_NODE, "--collective", "allreduce", "--bytes", "4M")
        plan = self.json("plan", *call, "--html", "page")
        given, planned = self.json("sweep", *call)["results"]
        self.assertEqual(plan["best_before_algorithm"], given["chosen"])
        self.assertEqual(plan["predicted_best_before_seconds"], given["predicted_seconds"])
        self.assertEqual(plan["predicted_saving_over_best"], planned["predicted_saving"])
        self.assertLess(plan["predicted_saving_over_best"], plan["predicted_saving"])
        for report in self.text("plan", *call), self.read("page"):
            for words in "best algorithm as launched", "same algorithm as launched":
                self.assertIn(words, report)
        for flag in "--algorithm", "--allreduce":
            self.assertIsNone(self.json("plan", *call, flag, "ring")["best_before_algorithm"])

    def test_every_algorithm_keeps_above_its_bound(self) -> None:
        job = (*HOST, "--hosts", "a:5,b:3,c:7", "--map-by", "random:3", "--bytes", "1000")
        for row in self.csv("list", "algorithms"):
            with self.subTest(row):
                call = ("--collective", row["collective"], "--algorithm", row["algorithm"])
                plan = self.json("plan", *job, *call, "--root", "4")
                self.assertEqual(sorted(plan["order"]), list(range(15)))
                self.assertGreater(plan["predicted_seconds"], 0)
                for level in plan["levels"]:
                    self.assertLessEqual(level["bound_bytes"], level["after_bytes"] + 1e-6)

    def test_a_chain_enters_each_uneven_host_once_from_any_root(self) -> None:
        call = ("--collective", "reduce", "--algorithm", "chain", "--bytes", "1000")
        for hosts, ranks, links in ("a:4,b:3,c:2", 9, 2), ("a:8,b:8,c:8,d:2", 26, 3):
            job = (*HOST, "--hosts", hosts, "--map-by", "random:3")
            for root, mapper in itertools.product(range(ranks), ("heuristic", "auto")):
                plan = self.json("plan", *job, *call, "--root", root, "--mapper", mapper)
                self.assertEqual(plan["order"][0], root)
                self.assertEqual(plan["levels"][0]["after_bytes"], 1000 * links)

    def test_settings_and_rules_steer_a_plan(self) -> None:
        call = ("plan", *BY_NODE, "--collective", "allreduce")
        self.assertEqual(self.json(*call, REMAP_ALLREDUCE="rsa")["algorithm"], "rsa")
        self.assertIn("allreduce setting asks", self.json(*call, "--allreduce=rsa")["reason"])
        self.assertEqual(self.json(*call, "--algorithm=rsa")["reason"], "--algorithm asks for rsa.")
        native = self.json(*call, "--rules", self.write("rules", "# none\nallreduce native\n"))
        self.assertEqual((native["algorithm"], native["predicted_seconds"]), ("native", None))
        self.assertIn("Line 2", native["reason"])
        for flag in "--non-commutative", "--reproducible":
            plan = self.json(*call, "--algorithm", "ring", flag)
            self.assertIn("gives way", plan["reason"])
            self.assertEqual(plan["order"], list(range(32)))
        self.assertEqual(self.json(*call, "--ranks", "1", "--html", "one.html")["order"], [0])

    def test_a_torus_is_cut_into_cubes(self) -> None:
        job = ("plan", *HOST, "--map-by", "random:1", "--bytes", "10")
        host = keyed(self.json(*job, "--grid", "8x8x8", "--periodic")["levels"], "level")["host"]
        self.assertEqual((host["after_bytes"], host["bound_bytes"]), (512 * 3 * 10,) * 2)
        weighted = self.json(*job, "--grid", "8x8", "--weights", "100,1")
        columns = [{weighted["host"][rank] for rank in weighted["order"][i::8]} for i in range(8)]
        self.assertEqual([len(hosts) for hosts in columns], [1] * 8)

    def test_a_dumped_graph_plans_as_its_algorithm_does(self) -> None:
        for name in "g.grf", "g.graph", "g.mtx", "g.csv":
            plan = self.json("plan", *BY_NODE, *RING, "--bytes", "32K", "--dump-graph", name)
            again = self.json("plan", *BY_NODE, "--graph", name)
            self.assertEqual(again["levels"], plan["levels"])
        self.write("empty.mtx", "%%MatrixMarket matrix coordinate real general\n4 4 0\n")
        empty = self.json("plan", *BY_NODE, "--graph", "empty.mtx", "--ranks", "6", "--html", "e")
        self.assertEqual(empty["order"], list(range(6)))
        self.write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n4 4 1\n1 9 1\n")
        self.assert_refused(1, "bad.mtx:3:", "plan", *HOST, "--graph", "bad.mtx")

    def test_the_directions_of_a_graph_are_kept_apart(self) -> None:
        plans = [
            self.json("plan", *BY_NODE, "--bytes", "1M", "--graph", self.write("g.csv", matrix))
            for matrix in ("0,2\n0,0\n", "0,1\n1,0\n")
        ]
        one_way, both_ways = (plan["predicted_seconds"] for plan in plans)
        self.assertAlmostEqual(one_way / both_ways, 2, delta=0.05)
        self.assertEqual(plans[0]["levels"], plans[1]["levels"])

    def test_an_alltoall_costs_every_distance_once(self) -> None:
        network = self.write("net", SWITCHES)
        for hosts in "n0:5", "n0:3,n1:1,n2:6,lost:1":
            job = (*HOST, "--hosts", hosts, "--network", network, "--map-by", "random:1")
            call = ("--collective", "alltoall", "--algorithm", "pairwise", "--bytes", "3")
            total = sum(map(sum, self.json("show", *job)["distances"]))
            self.assertEqual(self.json("plan", *job, *call)["mappers"][0]["cost"], 3 * total)

    def test_an_order_from_a_file_is_scored_beside_ours(self) -> None:
        order = [*range(0, 32, 2), *range(1, 32, 2)]
        self.write("order", "\ufeff# mine\r\n\r\n" + "\r\n".join(map(str, order)))
        plan = self.json("plan", *BY_NODE, *RING, "--bytes", "256", "--mapper", "file:order")
        off_host = {row["mapper"]: row["off_host_bytes"] // (2 * 31 * 8) for row in plan["mappers"]}
        self.assertEqual(plan["order"], order)
        self.assertEqual((off_host["file"], off_host["heuristic"]), (32, 4))
        self.assertEqual(plan["warnings"], [])
        for command in "plan", "sweep", "export":
            scan = self.json(command, *BY_NODE, "--collective", "scan", "--mapper", "file:order")
            self.assertIn("file is not used", scan["warnings"][0])
        self.write("twice", "0\n1\n1\n2\n")
        self.assert_refused(1, "twice:3:", "plan", *HOST, "--grid", "4", "--mapper", "file:twice")

    def test_exports_place_each_position_as_planned(self) -> None:
        job = (*HOST, "--hosts", "n[8-11]", "--map-by", "random:2", "--cpus-per-rank", "2")
        grid = ("--grid", "4x4")
        order = self.json("plan", *job, *grid)["order"]
        places = [row["place"] for row in self.json("show", *job)["places"]]
        planned = [places[rank] for rank in order]
        self.text("export", *job, *grid, "--output", "ranks")
        placed = self.json("show", *HOST, "--rankfile", "ranks")["places"]
        self.assertEqual([row["place"] for row in placed], planned)
        hosts = self.text("export", *job, *grid, "--format", "slurm").split()
        self.assertEqual(hosts, [place.split()[0] for place in planned])
        cray = re.findall(r"\d+", self.text("export", *job, *grid, "--format", "cray"))
        in_line = [row["place"] for row in self.json("show", *job, "--map-by", "core")["places"]]
        self.assertEqual([planned[int(rank)] for rank in cray], in_line)
        self.assertEqual(
            self.text("export", *job, *grid, "--format=order").split(), [*map(str, order)]
        )

    def test_a_cray_order_is_not_read_as_its_inverse(self) -> None:
        job = ("--topology", "core:6 pu:1", "--hosts", "a,b", "--grid", "3x4")
        for text in "0,1,4,5,8,9\n2,3,6,7,10,11\n", "0-1,4-5,8-9,2-3,6-7,10-11":
            plan = self.json("plan", *job, "--mapper=file:" + self.write("MPICH_RANK_ORDER", text))
            self.assertEqual(plan["order"], [0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11])
            self.assertAlmostEqual(keyed(plan["levels"], "level")["host"]["saving"], 1 - 3 / 5)
        for binding in "node", "random:3":
            export = ("export", *job, "--map-by", binding, "--format=cray")
            order = self.json(*export, "--output", "any.txt")["order"]
            self.assertEqual(self.json(*export, "--mapper=file:any.txt")["order"], order)

    def test_a_plan_names_the_link_that_limits_it(self) -> None:
        # Rank 0 sends 1 MB to each of five others, of which only one can share its host.
        edges = "".join(f"1 {rank} 1000000\n" for rank in range(2, 7))
        banner = "%%MatrixMarket matrix coordinate integer general\n8 8 6\n"
        graph = self.write("g.mtx", f"{banner}{edges}6 7 1000000\n")
        plan = self.json("plan", "--topology=core:2 pu:1", "--hosts=4", "--graph", graph)
        self.assertAlmostEqual(keyed(plan["levels"], "level")["host"]["saving"], 0.2)
        for link in plan["busiest_links"]:
            self.assertEqual((link["direction"], link["bytes"]), ("out", 4e6))
            self.assertAlmostEqual(link["seconds"] / (4e6 / 12.5e9), 1)
        sender = plan["host"][plan["order"][0]]
        self.assertIn(f"limited by the link of host {sender}, which needs 320 us", plan["limit"])
        self.assertIn("saved elsewhere save little time", plan["limit"])
        job = (*BY_NODE, "--network", self.write("net", SWITCHES), "--collective=alltoall")
        plan = self.json("plan", *job, "--algorithm=pairwise", "--uplink-bandwidth=1GB/s")
        self.assertIn("limited by the uplink of switch a", plan["limit"])
        self.assertEqual(plan["busiest_links"][1]["bytes"], 16 * 16 << 20)
        self.assertIn(
            "limited by latency", self.json("plan", *BY_NODE, *RING, "--bytes=8")["limit"]
        )

    def test_rows_that_run_upward_get_a_warning(self) -> None:
        graph = self.write("up.csv", "0,0,9,0\n0,0,0,9\n9,0,0,0\n0,9,0,0\n")
        for command in "plan", "sweep", "export":
            warnings = self.json(command, *HOST, "--hosts=a", "--graph", graph)["warnings"]
            self.assertIn("flipped upside down", " ".join(warnings))

    def test_export_warns_of_made_up_host_names(self) -> None:
        for warned, *flags in [
            (True, "--hosts=2"),
            (True, "--format=slurm"),
            (False, "--hosts=2", "--format=order"),
            (False, "--hosts=n[0-1]"),
            (False, "--hosts=2", "--network", self.write("net", SWITCHES)),
        ]:
            done = self.execute(REMAP, "export", *HOST, *RING, *flags)
            self.assertEqual("made up" in done.stderr, warned, flags)

    def test_scotch_maps_onto_nested_groups(self) -> None:
        job = ("--topology", "group:2 group:2 pack:2 core:2 pu:1", "--hosts", "2", "--map-by=node")
        plan = self.json("plan", *job, *RING, "--mapper", "scotch")
        host = keyed(plan["levels"], "level")["host"]
        self.assertEqual(host["after_bytes"], host["bound_bytes"])

    def test_real_machines_and_networks(self) -> None:
        generated = BIN.parent / "tests/machines"
        folders = [os.environ.get(f"REMAP_TEST_{k}", generated) for k in ("MACHINES", "NETWORKS")]
        machines = list(Path(folders[0]).glob("*.xml"))
        if not machines:
            self.skipTest("lstopo is not installed")
        for machine in machines:
            for network in Path(folders[1]).glob("*.conf"):
                job = ("--topology", machine, "--network", network, "--hosts", "2")
                shown = self.execute(REMAP, "show", *job, "--html", "page", status=None)
                if shown.returncode:
                    self.assertIn("newer", shown.stderr)
                else:
                    rankfile = self.write("ranks", self.text("export", *job, *RING))
                    self.text("plan", *job, *RING, "--rankfile", rankfile, "--html", "page")

    def test_a_long_call_follows_a_ring_whose_hosts_are_scattered(self) -> None:
        ring = [host * 7 % 24 for host in range(24)]
        network = self.write("ring", "RingName=r Nodes=" + ",".join(f"n{host}" for host in ring))
        job = "--topology=core:1", "--hosts=n[0-23]", "--network", network, "--bytes=4M"
        plan = self.json("plan", *job, "--collective=allreduce")
        self.assertIn("ring", plan["algorithm"])
        self.assertEqual(plan["order"], ring)


if __name__ == "__main__":
    unittest.main()

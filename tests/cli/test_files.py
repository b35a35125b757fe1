"""Pages and other files: whole, small, and with users' text kept as text."""

from __future__ import annotations

import re
import unittest
from html.parser import HTMLParser

from tool import BY_NODE, HOST, REMAP, RING, ToolTest, keyed

TAGS = """html head meta title style body main h1 h2 p dl div dt dd section span
table tr th td svg g path rect text polyline circle"""


class Page(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.unclosed: list[str] = []
        self.words: list[str] = []
        self.feed(source)
        assert not self.unclosed
        assert not re.search(r"\b(nan|inf|href|src|url)\b", source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert tag in TAGS.split(), tag
        if tag != "meta":
            self.unclosed.append(tag)

    def handle_endtag(self, tag: str) -> None:
        assert self.unclosed.pop() == tag, tag

    def handle_data(self, data: str) -> None:
        self.words.append(data)


class Files(ToolTest):
    def test_pages_have_every_picture_and_stay_small(self) -> None:
        leaves = (f"SwitchName=s{i} Nodes=n[{16 * i}-{16 * i + 15}]\n" for i in range(8))
        job = ["--topology", "pack:2 core:16 pu:1", "--ranks", "4096", "--map-by", "random:1"]
        job += ["--network", self.write("net", "".join(leaves))]
        study = ["Traffic as launched", "Traffic as planned", "lower bound", "Time against size"]
        for words, parts in [
            (("show", *job), ["Distances"]),
            (("plan", *job, "--grid", "16x16x16", "--mapper", "heuristic"), study),
            (("sweep", *BY_NODE, "--algorithm", "all"), [*study, "allreduce, binding node"]),
            (("plan", *BY_NODE, "--collective", "barrier"), study[:3]),
            (("sweep", *BY_NODE, "--algorithm", "native", "--bytes", "8"), ["Results"]),
        ]:
            with self.subTest(words):
                source = self.text(*words, "--html", "-")
                self.assertLess(len(source), 1_000_000)
                self.assertLessEqual({"The machine", *parts}, set(Page(source).words))

    def test_labels_stay_distinct_and_maps_cover_all_ranks(self) -> None:
        hosts = ",".join(f"gra{100 * hundreds + 28}" for hundreds in range(16))
        page = self.text("plan", *HOST, "--hosts", hosts, "--grid", "128", "--html", "-")
        heat = page[page.index("Traffic as launched") : page.index("Traffic as planned")]
        labels = re.findall('y="-6.0">(?:&hellip;)?(.*?)<', heat)[::2]
        self.assertGreaterEqual(len(labels), 8)
        for label in labels:
            self.assertIn("gra" + label.removeprefix("gra"), hosts.split(","))
        self.assertEqual(len(set(labels)), len(labels))
        # Only the ranks beyond the first 128 are on other hosts.
        page = self.text("show", "--topology=core:128 pu:1", "--hosts=4", "--html", "-")
        self.assertIn("Between ranks 0 to 511", page)
        self.assertRegex(page, r'class="paint c1"[^>]*M32 0h96')

    def test_a_closed_pipe_still_gets_its_page(self) -> None:
        show = '"$0" show --topology="core:64 pu:1" --hosts=64 --html page | head -1'
        self.assertEqual(self.execute("sh", "-c", show, REMAP).stderr, "")
        self.assertIn("Inputs", Page(self.read("page")).words)

    def test_names_stay_text(self) -> None:
        host, name = '<b>&amp;"é', '=1+1,"<i>.txt'
        self.write(name, f"rank 0={host} slot=0\nrank 1=x\udcff slot=0\n")
        job = (*HOST, "--rankfile", name)
        for words in ("show", *job), ("plan", *job, *RING):
            self.assertEqual(self.json(*words, "--html", "page")["host"], [host, "x?"])
            self.assertIn(host, Page(self.read("page")).words)
        self.assertEqual(self.json("sweep", *job, "--html", "page")["results"][0]["binding"], name)
        self.assertIn(name, Page(self.read("page")).words)
        self.assertEqual(self.csv("sweep", *job)[0]["binding"], "'" + name)

    def test_a_failure_leaves_files_as_they_were(self) -> None:
        self.write("kept", "old")
        for words in ("plan", "--html"), ("plan", "--dump-graph"), ("export", "--output"):
            self.assert_refused(1, "absent", *words, "kept", *RING, "--network", "absent")
            self.assert_refused(1, "cannot write no/file", *words, "no/file", *RING)
            self.assert_refused(1, "directory", *words, ".", *RING)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["kept"])
        self.assertEqual(self.read("kept"), "old")
        full = self.execute("sh", "-c", '"$0" list >/dev/full', REMAP, status=1)
        self.assertIn("cannot write", full.stderr)

    def test_a_dumped_graph_has_a_known_format_and_scale(self) -> None:
        call = ("plan", *BY_NODE, *RING, "--bytes", "4M", "--dump-graph")
        self.assert_refused(2, "'.dot' names no format", *call, "g.dot")
        self.assertEqual(self.json(*call, "g.mtx")["warnings"], [])
        scale = float(re.findall(r"times (\S+),", self.json(*call, "./g")["warnings"][0])[0])
        weight = int(self.read("g").splitlines()[3].split()[1])
        self.assertAlmostEqual(weight, scale * 2 * 31 * (4 << 20) / 32, delta=1)

    def test_a_saved_machine_plans_alike(self) -> None:
        self.text("show", *BY_NODE, "--save", "saved")
        self.assertEqual(self.text("show", *BY_NODE, "--save", "-"), self.read("saved"))
        self.assert_refused(2, "standard output", "show", *BY_NODE, "--save", "-", "--json")
        plans = [self.json("plan", *job, *RING) for job in (BY_NODE, ("--machine", "saved"))]
        for key in "order", "host", "levels", "predicted_seconds":
            self.assertEqual(plans[0][key], plans[1][key])
        self.assertEqual(self.csv("sweep", *BY_NODE, "--machine", "saved")[-1]["binding"], "saved")

    def test_the_lists_of_batch_systems(self) -> None:
        for text, names in [
            ("a/0-3+b/0-3", "ab"),
            ("a/0+a/1-2,5+b/0*4", "ab"),
            ("4*a:4*b", "ab"),
            ("fe80::1 slots=4\n2001:db8::2 slots=4", ["fe80::1", "2001:db8::2"]),
        ]:
            job = ("--hosts", "file:" + self.write("hosts", text), "--topology=core:8")
            hosts = [row["place"].split()[0] for row in self.json("show", *job)["places"]]
            self.assertEqual(hosts, [name for name in names for _ in range(4)], text)
        self.assert_refused(1, "expected cores", "show", "--hosts=file:" + self.write("h", "a/x"))

    def test_host_names_with_blanks_are_found_in_their_network(self) -> None:
        rows = [",N 1,N 2,N 3,N 4", "N 1,0,4,2,4", "N 2,4,0,4,2", "N 3,2,4,0,4", "N 4,4,2,4,0"]
        job = ("--network", self.write("net.csv", "\n".join(rows)), "--hosts=4")
        done = self.execute(REMAP, "show", *job, "--topology=core:1")
        self.assertRegex(done.stdout, r"switches +3 ")
        self.assertEqual(done.stderr, "")

    def test_launchers_get_only_names_that_they_read_as_names(self) -> None:
        export = ("export", "--topology=core:1", "--collective=bcast")
        for name in ["x#y", "a:b", "+n1", "-oFoo"]:
            network = self.write("net.csv", f",a,{name}\na,0,1\n{name},1,0\n")
            for form in ["rankfile", "hydra", "slurm"]:
                words = (*export, "--network", network, "--hosts=2", "--format", form)
                self.assert_refused(1, f"host name '{name}'", *words)
        told = self.json(*export, "--hosts=a,b", "--format=hydra", "--output=my hosts")
        self.assertIn("-f 'my hosts' PROGRAM", told["use"])

    def test_a_profilers_report_is_named(self) -> None:
        report = self.write("app.mpiP", "@ mpiP\n@ Command : ./app\n@ Version : 3.5.0\n")
        self.assertIn(
            "an mpiP report", self.execute(REMAP, "plan", "--graph", report, status=None).stderr
        )

    def test_a_huge_graph_with_few_edges(self) -> None:
        banner = "%%MatrixMarket matrix coordinate real general\n"
        graph = self.write("g.mtx", banner + "65536 65536 2\n7 60000 5\n900 40000 5\n")
        plan = self.json("plan", "--graph", graph, "--topology=core:64")
        self.assertEqual(keyed(plan["levels"], "level")["host"]["after_bytes"], 0)
        self.assertEqual(sorted(plan["order"]), list(range(65536)))

    def test_a_stencil_gains_what_its_busiest_link_does(self) -> None:
        job = ("--topology=pack:2 l3:5 core:10 pu:1", "--hosts=100", "--mapper=heuristic")
        text = self.text("plan", "--grid=25x20x20", "--periodic", "--bytes=80M", *job)
        self.assertRegex(text, r"predicted saving +4[3-6]%")
        self.assertIn("limited by the link of host", text)


if __name__ == "__main__":
    unittest.main()

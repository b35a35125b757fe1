"""Runs the manual's commands, reads its sample files, and follows its links."""

import os
import re
import unittest
from pathlib import Path

from tool import BIN, HOST, RING, TOP, ToolTest

PAGES = [TOP / "README.md", TOP / "bench/README.md", *sorted(TOP.glob("docs/*.md"))]

# Stand-ins for the reader's cluster and programs. Jobs have 4 ranks, and tuning takes seconds.
STAND_INS = f"""set -eo pipefail
PATH='{BIN}':$PATH SLURM_CPUS_PER_TASK=1 SLURM_JOB_ID=7
ln -s '{BIN}/pmpi_linked' app
mpirun() {{
  if [[ $1 == -n ]]; then shift 2; fi
  if [[ $2 == tune ]]; then set -- "$@" --time 2; fi
  '{os.environ["REMAP_TEST_LAUNCHER"]}' 4 "$@"
}}
srun() {{ mpirun "${{@:3}}"; }}
my-mapper() {{ test -s "$1" && echo 0 3 2 1; }}
echo 'SwitchName=top Nodes=cdr[1-128]' >cedar.conf
"""


def examples(page: str, language: str) -> list[str]:
    text = (TOP / "docs" / f"{page}.md").read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page}.md has no {language} example"
    return found


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Commands(ToolTest):
    def follow(self, page: str) -> str:
        done = self.execute("bash", "-c", STAND_INS + "".join(examples(page, "sh")))
        return done.stdout + done.stderr

    def test_the_drop_in(self) -> None:
        self.assertIn("remap report: 4 ranks", self.follow("drop-in"))
        self.assertIn("allreduce", self.read("remap-7.json"))

    def test_recording_and_placing(self) -> None:
        self.assertIn("s moving data", self.follow("placing"))
        self.assertIn("<svg", self.read("app.html"))
        self.assertEqual(self.read("first.mtx"), self.read("app.mtx"))

    def test_the_study(self) -> None:
        self.follow("experiments")
        self.assertIn("<svg", self.read("ring.html"))
        self.assertIn("<svg", self.read("sweep.html"))

    def test_a_described_machine(self) -> None:
        self.assertIn("right", self.follow("machines"))

    def test_steering(self) -> None:
        self.assertEqual(self.follow("steering").split().count("right"), 1)

    def test_measuring(self) -> None:
        self.assertEqual(self.follow("measuring").split().count("right"), 3)
        self.assertIn("remap-rules 1", self.read("app.rules"))
        self.assertIn("ranks=4 hosts=1", self.read("my.rules"))

    def test_the_tool(self) -> None:
        self.follow("tool")
        self.assertEqual(len(re.findall("^rank ", self.read("ranks"), re.MULTILINE)), 4)


class Files(ToolTest):
    def sample(self, page: str, language: str) -> str:
        return self.write(language, examples(page, language)[0])

    def hosts(self, *flags: object) -> list[str]:
        return list(dict.fromkeys(self.json("plan", *HOST, *RING, *flags)["host"]))

    def test_switches(self) -> None:
        network = self.sample("networks", "conf")
        self.assertEqual(self.hosts("--network", network, "--hosts", 2), ["n01", "n02"])

    def test_distances(self) -> None:
        network = self.sample("networks", "csv")
        self.assertEqual(self.hosts("--network", network, "--hosts", 4), list("abcd"))

    def test_a_measured_network(self) -> None:
        network = self.sample("networks", "network")
        self.assertEqual(self.hosts("--network", network, "--hosts", 4), list("acbd"))

    def test_rankfile(self) -> None:
        rankfile = self.sample("machines", "rankfile")
        self.assertEqual(self.hosts("--rankfile", rankfile, "--hosts", "n01,n02"), ["n01", "n02"])

    def test_a_recording(self) -> None:
        graph = self.sample("placing", "mtx")
        plan = self.json("plan", "--topology", "core:2 pu:1", "--hosts", 2, "--graph", graph)
        self.assertEqual(plan["order"][0] // 2, plan["order"][2] // 2)

    def test_rules(self) -> None:
        flags = "--rules", self.sample("steering", "rules"), "--hosts", 8, "--bytes", "1M"
        plan = self.json("plan", *HOST, "--collective", "allreduce", *flags)
        self.assertEqual(plan["reason"], "Line 3 of the rules file asks for ring.")

    def test_site_configuration(self) -> None:
        listed = self.text("list", "settings", REMAP_SITE_CONFIG=self.sample("settings", "ini"))
        self.assertRegex(listed, "link-bandwidth +200Gb/s")


class Text(unittest.TestCase):
    def test_the_quoted_algorithm_is_the_real_one(self) -> None:
        source = (TOP / "src/algs/flat/ring.c").read_text(encoding="utf-8")
        self.assertIn(examples("extending", "c")[0], source)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for link in re.findall(r"\]\(([^):]+)\)", page.read_text(encoding="utf-8")):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name}: {link}")


if __name__ == "__main__":
    unittest.main()

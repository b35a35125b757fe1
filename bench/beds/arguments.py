"""The options that all beds share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Collection
from pathlib import Path

from .cells import COLLECTIVES, parse_sizes

# Algorithms that know nothing of the machine, so that all they gain comes from reordering.
TEXTBOOK = {
    "allreduce": "rsa",
    "bcast": "binomial",
    "reduce": "binomial",
    "allgather": "recursive-doubling",
    "reduce_scatter": "recursive-halving",
    "reduce_scatter_block": "recursive-halving",
    "gather": "binomial",
    "scatter": "binomial",
    "alltoall": "bruck",
}


def subset_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words: dict[str, list[str]] = {"all": list(choices), "none": []}
        spellings = {choice.replace("_", "-"): choice for choice in choices}
        names = words.get(text, [spellings.get(name, name) for name in text.split(",")])
        for name in names:
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return names

    return parse


def add_filter(
    parser: argparse.ArgumentParser, flag: str, choices: Collection[str], default: str = "all"
) -> None:
    text = f"all, none, or some of {', '.join(choices)} [{default}]"
    parser.add_argument(flag, type=subset_of(choices), default=default, metavar="LIST", help=text)


def add_prefix(parser: argparse.ArgumentParser, name: str, what: str) -> None:
    variable = f"BENCH_{name.upper()}"
    parser.add_argument(
        f"--{name}",
        type=Path,
        default=os.environ.get(variable),
        metavar="PREFIX",
        help=f"where {what} is installed; without it, that peer is left out [${variable}]",
    )


def add_no_network(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-network", action="store_true", help="give remap no network file")


def add_common(parser: argparse.ArgumentParser, collectives: str, variants: str) -> None:
    add_filter(parser, "--collectives", COLLECTIVES, collectives)
    parser.add_argument("--sizes", type=parse_sizes, metavar="LIST", help="such as 8,4K,2M")
    parser.add_argument(
        "--variants",
        default=variants,
        metavar="LIST",
        help="as remap-bench takes them, the first being the one judged; 'textbook' is a flat"
        " algorithm with and without reordering, and 'none' runs only the peers [%(default)s]",
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="SETTING=VALUE", help="for every variant"
    )
    parser.add_argument(
        "--blocks",
        type=subset_of(["uneven", "skewed"]),
        default=[],
        metavar="LIST",
        help="uneven, skewed or both, as remap-bench takes them [equal blocks]",
    )
    parser.add_argument("--root", type=int, default=0, help="the root's rank [0]")
    parser.add_argument("--bench", type=Path, help="use this remap-bench instead of building one")
    parser.add_argument("--output", type=Path, help="the folder to write [build/results/BED]")


def sizes_for(arguments: argparse.Namespace, collective: str, default: str) -> list[int]:
    return [0] if collective == "barrier" else arguments.sizes or parse_sizes(default)


def variants_for(arguments: argparse.Namespace, collective: str) -> list[str]:
    flat = TEXTBOOK.get(collective)
    textbook = [f"{flat}@none", f"{flat}@auto"] if flat else []
    words: dict[str, list[str]] = {"none": [], "textbook": textbook}
    return [name for word in arguments.variants.split(",") for name in words.get(word, [word])]

"""`droves fit`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from droves._jobs import as_command
from droves.fitting import fit


def main(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "droves fit", description="Find the numbers with which a model follows a recording.", allow_abbrev=False
    )
    add = parser.add_argument
    add("config", type=Path, help="a config with a `fit` section")
    add("--out", metavar="DIR", type=Path, required=True, help="the folder for fit.json, fitted.yaml and report.html")
    add("--overwrite", action="store_true", help="replace the fit that the folder holds")
    add("--seed", metavar="N", type=int, help="the random seed of the search (default: the config's)")
    add("--device", metavar="NAME", default="auto", help="auto (default: the GPU if there is one), cpu, cuda or cuda:N")
    add(
        "--set", metavar="KEY=VALUE", dest="overrides", action="append", default=[], help="change a value of the config"
    )
    add("--quiet", action="store_true", help="print only warnings and errors")
    arguments = vars(parser.parse_args(words))
    return as_command(lambda: fit(**arguments))

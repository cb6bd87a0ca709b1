"""`droves view`."""

import argparse
import json
import math
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from droves import ConfigWarning, InputError, _film
from droves._extras import require
from droves._jobs import BAD_INPUT, DONE, FAILURE
from droves.view._source import Settings, Source

INTERRUPTED = 128 + signal.SIGINT


def whole_number(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit()) or int(text) < lowest:
            raise argparse.ArgumentTypeError(f'is "{text}", expected a whole number of at least {lowest}')
        return int(text)

    return parse


def positive_number(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f'is "{text}", expected a positive number')


def picture_size(text: str) -> tuple[int, int]:
    with suppress(ValueError):
        width, height = map(int, text.lower().split("x"))
        if min(width, height) > 0 and width % 2 == height % 2 == 0:
            return width, height
    raise argparse.ArgumentTypeError(f'is "{text}", expected an even width and height, such as 1280x720')


def parse_arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "droves view",
        description="Show a config, a recorded trajectory or a policy in the browser, or film it",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("config", metavar="CONFIG", type=Path, help="the YAML file that describes the scene, or a result folder")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--trajectory", metavar="FILE", type=Path, help="play this CSV file, and simulate nothing")
    instead("--policy", metavar="FILE", type=Path, help="drive the config's task with this ONNX policy")
    add("--world", metavar="K", type=whole_number(0), help="the world to show first")
    add("--paused", action="store_true", help="start paused")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s, this machine only)")
    add("--port", metavar="N", type=whole_number(0), help="0 for any (default: the first that is free from 8080 on)")
    add("--worlds", metavar="N", type=whole_number(1), help="the number to choose from (default: the config's)")
    add("--set", metavar="KEY=VALUE", action="append", default=[], help="change a value of the config; may be repeated")
    add("--seed", metavar="N", type=whole_number(0), help="the random seed (default: the config's)")
    add("--device", metavar="NAME", default="auto", help="auto (default: the GPU if there is one), cpu, cuda or cuda:N")
    add("--precision", metavar="NAME", default="f32", help="f32 (default) or f64")
    add("--threads", metavar="N", type=whole_number(0), default=1, help="CPU threads (default: 1; 0 for all cores)")
    add = parser.add_argument_group("video").add_argument
    add("--video", metavar="FILE.mp4", type=Path, help="write this file, and serve no page")
    add("--seconds", metavar="S", type=positive_number, help="its length (default: the whole run; 10 for a policy)")
    add("--size", metavar="WxH", type=picture_size, help="in pixels (default: 640x480)")
    add("--grid", metavar="N", type=whole_number(1), help="show so many worlds side by side, from --world on")
    add("--overwrite", action="store_true", help="replace the file if it exists")
    add("--quiet", action="store_true", help="print only warnings and errors")
    arguments = parser.parse_args(words)
    for name in ("seconds", "size", "grid", "overwrite", "quiet"):
        if getattr(arguments, name) and not arguments.video:
            parser.error(f"--{name} needs --video")
    return arguments


def look_into_folder(arguments: argparse.Namespace) -> None:
    """A result folder stands for its config, and for its trajectories if it has any."""
    folder = arguments.config
    arguments.config = folder / "resolved.yaml"
    if not arguments.config.is_file():
        raise InputError(f"{folder}: it has no resolved.yaml; expected a config, or the folder of a study or a replay")
    if not (arguments.trajectory or arguments.policy) and (folder / "trajectories.csv").is_file():
        arguments.trajectory = folder / "trajectories.csv"


def draws_tiles(folder: Path) -> bool:
    """Whether it holds a study that drew each world's tile, which those of format 1 did not."""
    with suppress(OSError, ValueError, KeyError):
        return bool(json.loads((folder / "run.json").read_bytes())["format_version"] > 1)
    return False


def open_source(arguments: argparse.Namespace) -> Source:
    is_study = draws_tiles(arguments.config)
    if arguments.config.is_dir():
        look_into_folder(arguments)
    settings = Settings(
        config=arguments.config,
        overrides=arguments.set,
        worlds=arguments.worlds,
        seed=arguments.seed,
        device=arguments.device,
        precision=arguments.precision,
        threads=arguments.threads,
        is_study=is_study,
    )
    if arguments.trajectory:
        from droves.view._replay import Replay

        return Replay(settings, arguments.trajectory, arguments.world)
    if arguments.policy:
        from droves.view._policy_run import PolicyRun

        return PolicyRun(settings, arguments.policy, arguments.world)
    from droves.view._live import Live

    return Live(settings, arguments.world)


def film(arguments: argparse.Namespace) -> None:
    _film.check_target(arguments.video, overwrite=arguments.overwrite)
    source = open_source(arguments)
    first, count = source.worlds.index(source.sim.first_world), arguments.grid or 1
    if len(worlds := source.worlds[first : first + count]) < count:
        raise InputError(f"--grid is {count}, but from world {worlds[0]} on there are only {len(worlds)}")
    studio = _film.Studio(source.sim._config, count, arguments.device, arguments.size or _film.SIZE)
    takes: list[_film.Take] = []
    for world in worlds:
        if takes:
            source.choose(world)
        frames = source.frames(1 / _film.FRAME_RATE, arguments.seconds or source.duration)
        takes.append(_film.Take(*map(np.array, zip(*((frame.poses, frame.samples) for frame in frames), strict=True))))
    studio.film(takes, arguments.video)
    if not arguments.quiet:
        print(f"wrote {arguments.video}")


def view(arguments: argparse.Namespace) -> None:
    require("viser", "view")
    from droves.view._player import Player

    source = open_source(arguments)
    print(f"device: {source.sim.device_name}", file=sys.stderr)
    with Player(source, arguments.host, arguments.port, paused=arguments.paused) as player:
        print(f"Open {player.url} in a browser. Ctrl-C stops the viewer.", flush=True)
        player.run()


def main(words: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(words)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    said = set()

    # Each choice of a world loads the config again.
    def say_once(message: Warning | str, *_place: object, **_more: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"warning: {message}", file=sys.stderr)

    warnings.simplefilter("always", ConfigWarning)
    warnings.showwarning = say_once
    try:
        (film if arguments.video else view)(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED if arguments.video else DONE
    except (InputError, ModuleNotFoundError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    return DONE


if __name__ == "__main__":
    sys.exit(main())

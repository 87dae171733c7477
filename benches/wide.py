"""Times each feature at three sizes, and each bundled game, through the command line."""
import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

HERE = Path(__file__).resolve().parent
SIZES = (100, 10_000, 100_000)
CASES = re.findall(r"^function cases\.(\w+)", (HERE / "wide/scripts/cases.lua").read_text(), re.M)
DRAWN = ("hierarchies", "figures", "particles", "lists")
SAVES = {"none": (0, 0), "one value of 3.5 MB": (1, 3_500_000), "350 of 10 KB": (350, 10_000), "100,000 of 10 bytes": (100_000, 10)}
GAMES = ("river/classic", "disks/classic", "ufo/classic", "patrol/classic")


class Run(NamedTuple):
    wall: float  # ms
    peak: float  # MB
    timings: dict[str, float]  # ms, as --timings prints them


def run(binary: Path, *arguments: object) -> Run:
    start = time.perf_counter()
    child = subprocess.Popen([binary, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed:\n{messages}")
    timings = {name: float(value) for name, value in re.findall(r"(\w+) ([\d.]+) ms", messages)}
    return Run((time.perf_counter() - start) * 1000, usage.ru_maxrss / 1000, timings)


def row(name: str, cells: list[str]) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def table(title: str, columns: list[str]) -> None:
    print(f"\n{title}\n")
    row("", columns)
    print("|---" * (len(columns) + 1) + "|")


def edit_times(binary: Path, game: Path, scene: str, edit: Callable[[int], None], count: int) -> float:
    """The median time from a save until the running game says that it has taken effect."""
    command = [binary, "run", game, "--headless", "--scene", scene]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as child:
        times = []
        for version in range(count):
            time.sleep(0.3 if version else 2)
            edit(version)
            start = time.perf_counter()
            line = child.stderr.readline()
            times.append((time.perf_counter() - start) * 1000)
            if "reloaded" not in line:
                child.kill()
                raise SystemExit(f"{scene}: {line}")
        child.kill()
    return statistics.median(times)


def features(binary: Path, game: Path, names: list[str]) -> None:
    def play(case: str, size: int, *options: object) -> Run:
        return run(binary, "run", game, "--seed", 1, "--timings", "--prop", f'case="{case}"', "--prop", f"count={size}", *options)

    table("Mean (slowest) ms a tick, with no window", [*(f"{size:,}" for size in SIZES), "last two, as a ratio", "load, ms", "peak, MB"])
    for case in names:
        runs = [min((play(case, size, "--headless", "--ticks", 240) for _ in range(2)), key=lambda one: one.timings["mean"]) for size in SIZES]
        cells = [f"{one.timings['mean']:.3f} ({one.timings['slowest']:.2f})" for one in runs]
        row(case, [*cells, f"{runs[2].timings['mean'] / runs[1].timings['mean']:.1f}", f"{runs[2].timings['load']:.0f}", f"{runs[2].peak:.0f}"])
    if drawn := [case for case in names if case in DRAWN]:
        table("ms a frame, in a window of 1280 x 720", [f"{size:,}" for size in SIZES])
    for case in drawn:
        row(case, [f"{(play(case, size, '--ticks', 100).wall - play(case, size, '--ticks', 60).wall) / 40:.1f}" for size in SIZES])


def files(binary: Path, scratch: Path) -> None:
    table("A scene file of this many entities, ms", ["load", "check", "reload", "peak, MB"])
    for size in SIZES:
        game = scratch / f"scene-{size}"
        (game / "scenes").mkdir(parents=True)
        lines = "".join(f'(name: "e{n}", position: ({n % 300}, 0, {n // 300}), mesh: "cube", color: "#6a8f4f", collider: ()),\n' for n in range(size))

        def write(version: int) -> None:
            (game / "scenes/main.ron").write_text(f"(entities: [\n(scale: {version + 2}),\n{lines}])")

        write(-1)
        load = run(binary, "run", game, "--headless", "--ticks", 0)
        times = [load.wall, run(binary, "check", game).wall, edit_times(binary, game, "main", write, 3), load.peak]
        row(f"{size:,}", [f"{value:.0f}" for value in times])


def saves(binary: Path, scratch: Path) -> None:
    table("One key changed in each tick, beside this save: mean (slowest) ms a tick", ["as fast as it can", "in real time", "load, ms"])
    for name, (keys, size) in SAVES.items():
        shutil.rmtree(scratch / "coracle", ignore_errors=True)
        game = ("run", HERE / "saves", "--headless", "--timings")
        run(binary, *game, "--ticks", 0, "--prop", f"keys={keys}", "--prop", f"bytes={size}")
        fast, real = run(binary, *game, "--ticks", 299), run(binary, *game)
        cells = [f"{one.timings['mean']:.3f} ({one.timings['slowest']:.2f})" for one in (fast, real)]
        row(name, [*cells, f"{real.timings['load']:.0f}"])


def games(binary: Path, scratch: Path) -> None:
    game = scratch / "bundled"
    for name in ("scenes", "scripts", "shaders", "assets"):
        shutil.copytree(HERE.parent / name, game / name)
    shutil.copy(HERE.parent / "game.ron", game)
    table("The bundled games", ["script edit, ms", "scene edit, ms", "five minutes replayed, ms", "times real time"])
    for scene in GAMES:
        data = game / f"scenes/{scene}.ron"
        script = game / f"scripts/{re.search(r'script: .([a-z_/]+)', data.read_text())[1]}.lua"
        script_text, data_text = script.read_text(), data.read_text()
        edits = [
            lambda version: script.write_text(re.sub(r"(function \w+[.:]ui\(.*\))", rf"\1 local _ = {version}", script_text)),
            lambda version: data.write_text(data_text.replace("entities: [", f"entities: [(scale: {version + 2}),", 1)),
        ]
        cells = [f"{edit_times(binary, game, scene, edit, 11):.0f}" for edit in edits]
        player = ("--mod", HERE / "player")
        replay = scratch / "run.replay"
        run(binary, "run", *player, "--headless", "--scene", scene, "--ticks", 18_000, "--record", replay)
        wall = min(run(binary, "run", *player, "--headless", "--replay", replay).wall for _ in range(3))
        row(scene, [*cells, f"{wall:.0f}", f"{300_000 / wall:.0f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coracle", type=Path, required=True, help="the release binary")
    parser.add_argument("parts", nargs="*", default=[*CASES, "files", "saves", "games"], metavar="PART", help=", ".join([*CASES, "files", "saves", "games"]))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        binary, scratch = args.coracle.resolve(), Path(folder)
        os.environ["XDG_DATA_HOME"] = folder
        game = shutil.copytree(HERE / "wide", scratch / "wide")
        shutil.copytree(HERE.parent / "assets/patrol", game / "assets/patrol")
        if names := [part for part in args.parts if part in CASES]:
            features(binary, game, names)
        for part in (files, saves, games):
            if part.__name__ in args.parts:
                part(binary, scratch)


if __name__ == "__main__":
    main()

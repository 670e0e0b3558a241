"""Import and rating speed, beside Pearmut if its environment is named."""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import Item, make_items, time_crowd
from tabulate import tabulate
from tools import Metaeval, Pearmut

CROWD = [f"r{number}" for number in range(20)]


def measure(tool: Metaeval | Pearmut, items: list[Item]) -> dict[str, float]:
    import_seconds = tool.load(items)
    # Pearmut gives each item to one rater only, so 500 items bound the number of cycles.
    with tool.serve() as server:
        alone = [tool.rater("alone")]
        time_crowd(server, alone, 20)  # warms the server up
        single = time_crowd(server, alone, 200)
        crowd = time_crowd(server, [tool.rater(name) for name in CROWD], 12)
        memory = server.memory_info().rss / 1e6
    return {
        "Import, s": import_seconds,
        "Server CPU a cycle, 1 rater, ms": single["cpu_ms"],
        "Server CPU a cycle, 20 raters, ms": crowd["cpu_ms"],
        "Cycles a second, 20 raters": crowd["per_second"],
        "95th percentile wait, 20 raters, ms": crowd["p95_ms"],
        "Web process, MB": memory,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pearmut", type=Path, help="a virtual environment that has Pearmut")
    parser.add_argument("--items", type=int, nargs="+", default=[500, 20_000])
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    tools = [Metaeval]
    if options.pearmut:
        tools.append(lambda folder: Pearmut(folder, options.pearmut, ["alone", *CROWD]))
    runs = defaultdict(list)
    for count in options.items:
        items = make_items(count)
        for make_tool in tools * options.repeats:
            with tempfile.TemporaryDirectory() as folder:
                tool = make_tool(Path(folder))
                runs[f"{tool.name}, {count:,} items"].append(measure(tool, items))
    rows = [
        [figure, *(statistics.median(run[figure] for run in column) for column in runs.values())]
        for figure in next(iter(runs.values()))[0]
    ]
    print(tabulate(rows, ["Median", *runs], tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    main()

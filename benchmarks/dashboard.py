"""Time of each page, route and command on a rated study, and the web process's peak memory."""

import argparse
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import httpx
from harness import make_items
from tabulate import tabulate
from tools import Metaeval

sys.path.insert(0, str(Path(__file__).parent.parent))

EXCLUSION = {"rater": "simulated-0", "action": "exclude"}
PASSWORD = "a benchmark phrase"
PAGES = [
    *("/", "/studies/1/", "/studies/1/items/", "/studies/1/raters/", "/studies/1/pay/"),
    *("/api/studies/1/items/", "/api/studies/1/raters/", "/api/studies/1/pay/"),
]


def simulate_answers(tool: Metaeval, count: int) -> None:
    os.environ.update(tool.env)
    from metaeval.commands.startup import start_django

    start_django()
    from django.db import transaction

    from metaeval.studies.answers import store_scores
    from metaeval.studies.assignment import claim_task
    from metaeval.studies.models import Study

    study = Study.objects.get()
    for number in range(count // 10):
        with transaction.atomic():
            rater = study.raters.create(participant=f"simulated-{number}")
            for _ in range(10):
                if task := claim_task(study, rater):
                    cells = [(row, at) for row in range(len(task.rows)) for at in range(4)]
                    store_scores(study, rater, task, {c: random.randint(1, 5) for c in cells})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--answers", type=int, default=36_000, help="of 28 ratings each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tool = Metaeval(Path(folder))
        tool.load(make_items(options.items))
        simulate_answers(tool, options.answers)
        rows = [
            (f"`study {name}`", tool.command("study", name, tool.folder.name)[0])
            for name in ("export", "report", "raters", "pay")
        ]
        tool.command("account", "password", "ada", "--password", PASSWORD)
        with tool.serve() as server:
            rows += time_requests(tool)
            status = Path(f"/proc/{server.pid}/status").read_text()
    print(tabulate(rows, ["", "Seconds"], tablefmt="github", floatfmt=".2f"))
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    print(f"\nPeak memory of the web process: {peak:.0f} MB")


def time_requests(tool: Metaeval) -> list[tuple[str, float]]:
    client = httpx.Client(base_url=f"http://127.0.0.1:{tool.port}", timeout=120)
    client.get("/sign-in/")
    form = {"csrfmiddlewaretoken": client.cookies["csrftoken"], "username": "ada"}
    client.post("/sign-in/", data=form | {"password": PASSWORD})
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]

    def until_done(method: str, path: str, **sent: object) -> tuple[str, float]:
        start = time.perf_counter()
        reply = client.request(method, path, **sent).raise_for_status()
        while reply.status_code == 202:
            job = client.get(reply.headers["Location"]).json()
            if job["finished_at"]:
                assert job["state"] == "done", job["error"]
                break
            time.sleep(0.1)
        return f"{method} `{path}`", time.perf_counter() - start

    for path in PAGES:
        until_done("GET", path)  # loads the template
    outputs = {"file": ("outputs.csv", (tool.folder / "outputs.csv").read_bytes())}
    return [
        *(until_done("GET", path) for path in [*PAGES, "/api/studies/1/report/"]),
        until_done("GET", "/studies/1/verdict/?tests=1"),
        until_done("POST", "/api/studies/1/exports/"),
        until_done("POST", "/api/studies/1/assess/"),
        until_done("POST", "/api/studies/1/decisions/", data=EXCLUSION),
        until_done("POST", "/api/studies/", data={"name": "again"}, files=outputs),
    ]


if __name__ == "__main__":
    main()

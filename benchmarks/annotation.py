"""Annotating over HTTP, beside Label Studio; and a large set. Every answer here is simulated.

benchmarks/annotation.py [--label-studio ENV] [--sizes 500 20000] [--large 100000]
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from harness import WORDS, free_port, serving, time_crowd
from tabulate import tabulate
from tools import Metaeval

PASSWORD = "a long benchmark phrase"
CROWD = 5
SPANS = {"source": (5, 9), "target": (15, 22)}
CONCEPTS = {"source": ["ABYSS", "WAR", "MAZE"], "target": ["POVERTY", "WEALTH"]}
LABEL_CONFIG = """<View><Labels name="label" toName="text"><Label value="Source: ABYSS"/>
<Label value="Target: POVERTY"/></Labels><Text name="text" value="$text"/></View>"""


def sentences(count: int) -> list[str]:
    chance = random.Random(count)
    return [f"They sank into poverty {' '.join(chance.choices(WORDS, k=25))}" for _ in range(count)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def session(port: int, path: str, form: dict[str, str]) -> httpx.Client:
    hooks = {"response": [lambda reply: reply.is_error and reply.raise_for_status()]}
    patient = httpx.HTTPTransport(retries=10)  # Label Studio's first start can take minutes
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}", timeout=300, event_hooks=hooks, transport=patient
    )
    client.get(path)
    client.post(path, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


class Ours(Metaeval):
    def add(self, texts: list[str]) -> float:
        path = self.folder / "sentences.txt"
        path.write_text("\n".join(texts))
        return self.command("annotations", "import", "s", path)[0]

    def running(self):
        return self.serve("--no-worker")

    def sign_in(self, name: str, *options: str) -> httpx.Client:
        self.command("account", "password", name, "--password", PASSWORD, *options)
        return session(self.port, "/sign-in/", {"username": name, "password": PASSWORD})

    def annotator(self, name: str) -> Callable[[], None]:
        client = self.sign_in(name, "--annotator")
        metaphor = {f"{side}_span": span for side, span in SPANS.items()}
        metaphor |= {f"{side}_concepts": names[:1] for side, names in CONCEPTS.items()}

        def cycle() -> None:
            number = client.post("/api/queue/1/next/").json()["number"]
            client.put(f"/api/queue/1/sentences/{number}/", json={"metaphors": [metaphor]})

        return cycle


class LabelStudio:
    name = "Label Studio"

    def __init__(self, folder: Path, environment: Path) -> None:
        self.folder, self.environment, self.port = folder, environment, free_port()

    @contextmanager
    def running(self) -> Iterator[psutil.Process]:
        offline = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": ""}
        offline |= {"FRONTEND_SENTRY_DSN": "", "FEATURE_FLAGS_OFFLINE": "true"}
        env = os.environ | offline | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.folder)}
        command = [self.environment / "bin/label-studio", "start", "--no-browser"]
        command += ["--internal-host", "127.0.0.1", "--port", str(self.port)]
        command += ["--username", "admin@example.com", "--password", PASSWORD]
        with serving(command, self.port, env=env) as server:
            form = {"email": "admin@example.com", "password": PASSWORD}
            self.admin = session(self.port, "/user/login/", form)
            yield server

    def add(self, texts: list[str]) -> float:
        project = {"title": "set", "label_config": LABEL_CONFIG, "maximum_annotations": 2}
        self.admin.post("/api/projects/", json=project)
        tasks = [{"text": text} for text in texts]
        return seconds(lambda: self.admin.post("/api/projects/1/import", json=tasks))

    def annotator(self, name: str) -> Callable[[], None]:
        form = {"email": f"{name}@example.com", "password": PASSWORD}
        client = session(
            self.port, "/user/signup/", form | {"how_find_us": "Other", "elaborate": "x"}
        )
        result = [
            {"id": side, "from_name": "label", "to_name": "text", "type": "labels"}
            | {"value": {"start": a, "end": b, "labels": [f"{side.title()}: {CONCEPTS[side][0]}"]}}
            for side, (a, b) in SPANS.items()
        ]

        def cycle() -> None:
            task = client.get("/api/projects/1/next/").json()["id"]
            client.post(f"/api/tasks/{task}/annotations/", json={"result": result})

        return cycle


def measure(tool: Ours | LabelStudio, size: int) -> dict[str, object]:
    with tool.running() as server:
        import_seconds = tool.add(sentences(size))
        cycles = [tool.annotator(f"person{number}") for number in range(CROWD)]
        time_crowd(server, cycles, 2)  # warms both up
        alone, crowd = time_crowd(server, cycles[:1], 40), time_crowd(server, cycles, 20)
    return {
        "Tool": tool.name,
        "Sentences": size,
        "Import, s": import_seconds,
        "Server CPU a cycle, ms": alone["cpu_ms"],
        f"Cycles a second, {CROWD} annotators": crowd["per_second"],
        "95th percentile wait, ms": crowd["p95_ms"],
    }


def large_set(tool: Ours, size: int) -> Iterator[tuple[str, float]]:
    chance, path = random.Random(0), tool.folder / "answers.jsonl"
    with path.open("w") as file:
        for text in sentences(size):
            for name in ("ann", "bo"):
                line = {f"{side}_span": span for side, span in SPANS.items()}
                line |= {f"{side}_concepts": chance.sample(c, 1) for side, c in CONCEPTS.items()}
                print(json.dumps(line | {"text": text, "annotator": name}), file=file)
    yield "Import, command", tool.command("annotations", "import", "s", path)[0]
    yield "Export of all answers, command", tool.command("annotations", "export", "s", "--all")[0]
    with tool.running() as server:
        client = tool.sign_in("ada")
        pages = ("", "sentences/?page=999", "sentences/1/", "agreement/", "export/all.csv")
        for page in pages:
            yield f"/{page}", seconds(lambda page=page: client.get(f"/annotations/1/{page}"))
        yield "Web process, MB", server.memory_info().rss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", type=Path, help="a virtual environment that has it")
    parser.add_argument("--sizes", type=int, nargs="*", default=[500, 20_000])
    parser.add_argument("--large", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as top:
        rows = []
        for size in options.sizes:
            rows.append(measure(Ours(Path(top, f"ours-{size}")), size))
            if options.label_studio:
                rows.append(
                    measure(LabelStudio(Path(top, f"peer-{size}"), options.label_studio), size)
                )
        print(tabulate(rows, "keys", floatfmt=".1f"))
        if options.large:
            print(tabulate(large_set(Ours(Path(top, "large")), options.large), floatfmt=".2f"))


if __name__ == "__main__":
    main()

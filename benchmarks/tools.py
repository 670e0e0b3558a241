"""How to drive each tool: import items, start its server, and act as one rater."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from harness import Connection, Item, free_port, serving, timed

METAEVAL = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
CRITERIA = ["readability", "creativity", "meta-v", "meta-s"]


def write_outputs(items: list[Item], path: Path) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "system", "text", "verb"])
        for number, item in enumerate(items):
            writer.writerows((number, *output, item.verb) for output in item.texts.items())
    return path


class Metaeval:
    name = "metaeval"

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.env = os.environ | {"METAEVAL_HOME": str(folder)}
        self.command("study", "list")  # creates the database

    def command(self, *arguments: str | Path) -> tuple[float, str]:
        return timed([*METAEVAL, *arguments], env=self.env)

    def load(self, items: list[Item]) -> float:
        path = write_outputs(items, self.folder / "outputs.csv")
        seconds, link = self.command(
            "study", "create", self.folder.name, path, "--open", "--items-per-rater", "100000"
        )
        self.path = urlsplit(link.strip()).path
        return seconds

    def serve(self, *options: str) -> AbstractContextManager[psutil.Process]:
        command = [*METAEVAL, "serve", "--port", str(self.port), *options]
        return serving(command, self.port, env=self.env)

    def rater(self, name: str) -> Callable[[], None]:
        connection = Connection(self.port)
        consent = connection.fetch(f"{self.path}?participant={name}")
        action = re.findall(r'action="([^"]+)"', consent)[0]
        connection.fetch(action, "consent=yes")
        page = connection.fetch(action, "start=yes")

        def cycle() -> None:
            nonlocal page
            task = re.findall(r'name="task" value="(\d+)"', page)[0]
            cells = re.findall(r'name="(s\d+_\d+)" value="1"', page)
            scores = "&".join(f"{cell}={hash((cell, task)) % 5 + 1}" for cell in cells)
            page = connection.fetch(action, f"task={task}&screen=0&{scores}")
            if f'name="task" value="{task}"' in page:
                raise RuntimeError("The answer was not stored.")

        return cycle


class Pearmut:
    name = "Pearmut"

    def __init__(self, folder: Path, environment: Path, raters: list[str]) -> None:
        self.folder, self.port = folder, free_port()
        self.bin, self.raters = environment.resolve() / "bin", raters

    def load(self, items: list[Item]) -> float:
        sliders = [{"name": name, "min": 1, "max": 5, "step": 1} for name in CRITERIA]
        info = {"assignment": "single-stream", "protocol": "DA", "users": self.raters}
        data = [[{"src": item.verb, "tgt": item.texts}] for item in items]
        campaign = {"campaign_id": "c", "info": info | {"sliders": sliders}, "data": data}
        (self.folder / "c.json").write_text(json.dumps(campaign))
        return timed([self.bin / "pearmut", "add", "c.json"], cwd=self.folder)[0]

    def serve(self) -> AbstractContextManager[psutil.Process]:
        command = [self.bin / "uvicorn", "pearmut.app:app", "--port", str(self.port)]
        return serving([*command, "--host", "127.0.0.1"], self.port, cwd=self.folder)

    def rater(self, name: str) -> Callable[[], None]:
        connection = Connection(self.port)

        def post(path: str, **fields: object) -> dict:
            body = json.dumps({"campaign_id": "c", "user_id": name} | fields)
            return json.loads(connection.fetch(path, body, "application/json"))

        item = post("/get-next-item")

        def cycle() -> None:
            nonlocal item
            scores = {"score": None, "error_spans": [], "sliders": dict.fromkeys(CRITERIA, 3)}
            annotation = [dict.fromkeys(item["payload"][0]["tgt"], scores)]
            payload = {"item": item["payload"], "annotation": annotation, "actions": [{"time": 0}]}
            post("/log-response", item_i=item["info"]["item_i"], payload=payload)
            item = post("/get-next-item")

        return cycle

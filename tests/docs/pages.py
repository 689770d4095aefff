"""Reads the files and commands of a Markdown page. docs/building.md describes the marks."""

import re
from dataclasses import dataclass, field
from pathlib import Path

_FENCE = re.compile(r"^```(\S+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Command:
    text: str
    output: list[str] = field(default_factory=list)


@dataclass
class Session:
    """A `console` block."""

    line: int
    needs: list[str]
    commands: list[Command]


@dataclass
class Page:
    name: str
    files: dict[str, str] = field(default_factory=dict)
    sessions: list[Session] = field(default_factory=list)


def read_page(path: Path) -> Page:
    text = path.read_text(encoding="utf-8-sig")
    page = Page(path.stem)
    for block in _FENCE.finditer(text):
        language, words, body = block.groups()
        marks = dict(word.split("=", 1) for word in words.split())
        line = text.count("\n", 0, block.start()) + 1
        if unknown := marks.keys() - {"file", "needs"}:
            raise ValueError(f"{path}:{line}: {unknown} is no mark; use file= or needs=")
        if "file" in marks:
            page.files[marks["file"]] = page.files.get(marks["file"], "") + body
        elif language == "console":
            needs = marks["needs"].split(",") if "needs" in marks else []
            page.sessions.append(Session(line, needs, _read_commands(body)))
    return page


def _read_commands(body: str) -> list[Command]:
    commands = []
    for line in body.replace("\\\n", "").splitlines():
        if line.startswith("$ "):
            commands.append(Command(line[2:]))
        else:
            commands[-1].output.append(line)
    return commands

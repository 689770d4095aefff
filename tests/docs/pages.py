"""Reads the code of a Markdown page. docs/testing.md describes the blocks and their marks."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATHS = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]

_BLOCK = re.compile(
    r"^(?P<margin> *)```(?P<language>\S*)(?P<marks>[^\n]*)\n(?P<fenced>.*?)^(?P=margin)```$"
    r"|(?<=\n\n)(?P<indented>(?: {4}[^\n]*\n)+)",
    re.MULTILINE | re.DOTALL,
)
_RUN = {"cpp", "python", "console"}
_SHOWN = {"text", "json", "cmake"}


@dataclass
class Block:
    language: str
    line: int
    text: str
    needs: list[str] = field(default_factory=list)
    skip: str = ""

    @property
    def stands_apart(self) -> bool:
        """It may not run, so later blocks cannot use its names."""
        return bool(self.needs or self.skip)

    def commands(self) -> list[tuple[str, list[str]]]:
        """Each command of a `console` block, with the lines that it prints."""
        found = []
        for line in self.text.replace("\\\n", "").splitlines():
            if line.startswith("$ "):
                found.append((line[2:], []))
            else:
                found[-1][1].append(line)
        return found


@dataclass
class Page:
    path: Path
    files: dict[str, str] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)

    def code(self, language: str) -> list[Block]:
        return [block for block in self.blocks if block.language == language]


def prose(path: Path) -> str:
    return _BLOCK.sub("", path.read_text(encoding="utf-8-sig"))


def read_page(path: Path) -> Page:
    text = path.read_text(encoding="utf-8-sig")
    page = Page(path)
    for found in _BLOCK.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        if found["indented"]:
            commands = found["indented"].replace("\\\n", "").splitlines()
            session = "".join(f"$ {command.strip()}\n" for command in commands)
            page.blocks.append(Block("console", line, session))
            continue
        language = found["language"]
        body = re.sub(f"(?m)^{found['margin']}", "", found["fenced"])
        marks = dict(word.split("=", 1) for word in shlex.split(found["marks"]))
        if unknown := marks.keys() - {"file", "needs", "skip"}:
            raise ValueError(f"{path}:{line}: {unknown} is no mark; use file=, needs= or skip=")
        if "file" in marks:
            page.files[marks["file"]] = page.files.get(marks["file"], "") + body
        elif language in _RUN:
            needs = marks["needs"].split(",") if "needs" in marks else []
            page.blocks.append(Block(language, line, body, needs, marks.get("skip", "")))
        elif language not in _SHOWN:
            raise ValueError(f"{path}:{line}: give file=, or one of {sorted(_RUN | _SHOWN)}")
    return page

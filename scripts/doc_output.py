#!/usr/bin/env python3
"""Runs the commands of the manual's marked blocks again, and rewrites their output.

A mark is a comment directly above a `console` block, whose commands begin with "$ ":

    <!-- output
    cp "$SOURCE/results-schema/examples/h200.json" node.json
    instead: gpuvet judge node.json
    keep: heading memory.sweep verdict
    -->

Each block runs in an empty folder of its own. The lines of its mark are optional:

    instead: COMMAND   runs in place of the block's last command, as for one that needs a GPU
    keep: NAME...      shortens that command's output to the table rows of these check ids, the
                       first finding of each of these codes, and the `heading` or the `verdict`
    exit: N            that command's exit code, if it is not 0, since the prose depends on it

All other lines are the set-up, in bash. $SOURCE is this repository. $SHARED is the folder
../shared beside it, with other people's files; without that folder, a block that uses it is left
as it is. Leave out of the output whatever depends on the day, the host or the commit.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
MARK = "<!-- output"
BLOCK = re.compile(
    rf"^{MARK}(?P<mark>(?:(?!-->).)*)-->\n```console\n(?P<body>.*?)^```$", re.M | re.S
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.M)
OPTION = re.compile(r"^(instead|keep|exit): (.*)$", re.M)
FINDING = re.compile(r"[A-Z]+ (\w+\.\w+)\b")
ROW = re.compile(r"(\w+\.[\w.]+)(?: |$)")


class BlockError(Exception):
    """A block that cannot be run, or that no longer shows what its mark says."""


def table_rows(lines: list[str], names: list[str]) -> tuple[list[str], set[str]]:
    """A table's head and the named rows, with their wrapped lines; and the names that it has."""
    kept, found, keeping = [], set(), True
    for line in lines:
        if row := ROW.match(line):
            keeping = row[1] in names
            found |= {row[1]} & set(names)
        if keeping:
            kept.append(line)
    return (kept if found else []), found


def excerpt(output: str, names: list[str]) -> str:
    """The named parts of a report, with "..." for whatever is left out."""
    paragraphs = output.strip("\n").split("\n\n")
    ends = {0: "heading", len(paragraphs) - 1: "verdict"}
    missing = set(names)
    parts: list[str] = []
    for index, paragraph in enumerate(paragraphs):
        lines = paragraph.split("\n")
        finding = FINDING.match(paragraph)
        if name := finding[1] if finding else ends.get(index):
            kept, found = (lines if name in missing else []), {name}
        else:
            kept, found = table_rows(lines, names)
        missing -= found
        if kept:
            parts.append("\n".join(kept if kept == lines else [*kept, "..."]))
        elif not parts or not parts[-1].endswith("..."):
            parts.append("...")
    if missing:
        raise BlockError(f"the output has no {', '.join(sorted(missing))}:\n{output}")
    return re.sub(r"^\.\.\.\n\n", "...\n", "\n\n".join(parts).replace("\n\n...", "\n...")) + "\n"


def shell(script: str, folder: str, environment: dict[str, str], exit_code: int = 0) -> str:
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    if done.returncode != exit_code:
        raise BlockError(
            f"`{script.strip()}` exited with {done.returncode}, not {exit_code}:\n{done.stdout}"
        )
    return re.sub(r" +$", "", done.stdout, flags=re.M)


def run_block(mark: str, body: str, environment: dict[str, str]) -> str:
    options = dict(OPTION.findall(mark))
    commands = COMMAND.findall(body)
    if not commands:
        raise BlockError('the block has no line that begins with "$ "')
    *earlier, last = commands
    with tempfile.TemporaryDirectory() as folder:
        shell(OPTION.sub("", mark), folder, environment)
        text = "".join(f"$ {each}\n{shell(each, folder, environment)}" for each in earlier)
        exit_code = int(options.get("exit", 0))
        output = shell(options.get("instead", last), folder, environment, exit_code)
    if "keep" in options:
        output = excerpt(output, options["keep"].split())
    return f"{text}$ {last}\n{output}"


def refreshed(page: Path, programs: Path, shared: Path) -> str:
    """The page's text with new output. `programs` is the folder that has gpuvet."""
    text = page.read_text(encoding="utf-8")
    if len(BLOCK.findall(text)) != len(re.findall(f"^{MARK}", text, re.M)):
        raise BlockError(f"{page}: a mark is not directly above a console block")
    environment = {
        "PATH": f"{programs.resolve()}:{os.environ['PATH']}",
        "COLUMNS": "100",
        "LC_ALL": "C",
        "TZ": "UTC",
        "SOURCE": str(SOURCE),
        "SHARED": str(shared.resolve()),
    }

    def rewrite(block: re.Match[str]) -> str:
        line = text.count("\n", 0, block.start()) + 1
        if "$SHARED" in block["mark"] and not shared.is_dir():
            print(f"{page}:{line}: skipped, because {shared} is missing", file=sys.stderr)
            return block[0]
        try:
            body = run_block(block["mark"], block["body"], environment)
        except BlockError as error:
            raise BlockError(f"{page}:{line}: {error}") from error
        return f"{MARK}{block['mark']}-->\n```console\n{body}```"

    return BLOCK.sub(rewrite, text)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", type=Path, help="default: README.md and docs/*.md")
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="has bin/gpuvet")
    parser.add_argument("--shared", type=Path, default=SOURCE.parent / "shared")
    parser.add_argument("--check", action="store_true", help="only compare; exit 1 if stale")
    options = parser.parse_args(arguments)
    programs = options.build / "bin"
    if not (programs / "gpuvet").is_file():
        parser.error(f"{programs}/gpuvet does not exist. Run scripts/build, or give --build.")

    failed = False
    for page in options.pages or [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        try:
            old, new = page.read_text(encoding="utf-8"), refreshed(page, programs, options.shared)
        except (BlockError, OSError) as error:
            print(error, file=sys.stderr)
            failed = True
            continue
        if new != old and options.check:
            print(f"{page} is out of date. Run scripts/doc_output.py.")
            print("".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True))))
            failed = True
        elif new != old:
            page.write_text(new, encoding="utf-8")
            print(f"{page}: rewritten")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""What a program may rely on in gpuvet's output, and which of it a later output lacks.

An output is flattened into a value for each place. Places may be added, and sentences reworded.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any
from xml.etree import ElementTree

from calls import Outcome

Places = Iterator[tuple[str, Any]]

# For people to read.
SENTENCES = {
    *("summary", "evidence", "fix", "note", "description", "reason", "left_out"),
    *("purpose", "method", "counts", "peak_basis", "source"),
}
# Of the moment, or of the program's own release.
CHANGING = ("*/origin/created", "*/origin/tool_version", "/date", "/not_tested/*")
CHANGING_IN_NEW_RESULTS = ("/tool/*", "/run/id", "/run/started")
# Whether these are there at all depends on the build, or on the machine that the test runs on.
OF_THE_MACHINE = (
    *("/node/system/*", "/node/environment/*", "/node/modules_at_start", "/node/pci_gpus"),
    *("*/findings*", "*/note", "*/conditions/*", "/tool/*architectures"),
)
# They tell a list's entries apart, so that one can be added anywhere.
IDENTITY = ("id", "code", "name", "check", "metric", "hostname", "gpu", "setting", "basis")


def label_of(entry: dict[str, Any]) -> str:
    """A policy's entries for one check differ in what their conditions ask about."""
    return " ".join(
        [*(str(entry[key]) for key in IDENTITY if key in entry), *entry.get("when", ())]
    )


def numbered(labels: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(f"{label}#{seen[label]}")
    return names


def json_places(value: Any, place: str = "") -> Places:  # noqa: ANN401
    if isinstance(value, dict):
        yield place, {}
        for key, each in value.items():
            yield from json_places(each, f"{place}/{key}")
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield place, []
        for label, each in zip(numbered([label_of(each) for each in value]), value, strict=True):
            yield from json_places(each, f"{place}/{label}")
    else:
        yield place, value


def csv_places(text: str) -> Places:
    header, *cells = csv.reader(text.splitlines(keepends=True))
    yield from ((f"/column {number}", name) for number, name in enumerate(header))
    yield from json_places([dict(zip(header, row, strict=True)) for row in cells], "/rows")


def junit_places(text: str) -> Places:
    for case in ElementTree.fromstring(text).iter("testcase"):
        outcome = [each.tag for each in case if each.tag != "system-out"]
        yield f"/{case.get('classname')} {case.get('name')}", outcome


def prometheus_places(text: str) -> Places:
    for line in text.splitlines():
        if not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            yield f"/{series}", value


def places_of(text: str) -> dict[str, Any]:
    plain = re.sub(r"\A(//.*\n)+", "", text)
    if plain.startswith("{"):
        return dict(json_places(json.loads(plain)))
    if text.startswith("<?xml"):
        return dict(junit_places(text))
    if text.startswith("# HELP"):
        return dict(prometheus_places(text))
    if text.startswith("hostname,"):
        return dict(csv_places(text))
    # Of a report for people, only the verdict.
    verdict = re.search(r"(?:^|^# |<title>)(PASS|WARN|INCOMPLETE|FAIL|ERROR):", text, re.M)
    return {"/verdict": verdict[1]} if verdict else {}


def fits(place: str, globs: tuple[str, ...]) -> bool:
    return any(fnmatchcase(place, glob) for glob in globs)


def is_live(call: str) -> bool:
    return re.search(r"gpuvet (run|doctor|cluster)", call) is not None


def holds_value(call: str, place: str) -> bool:
    if call.startswith("gpuvet show"):
        return True
    if is_live(call) or place.rpartition("/")[2] in SENTENCES or fits(place, CHANGING):
        return False
    return not (call.startswith("gpuvet import") and fits(place, CHANGING_IN_NEW_RESULTS))


def kind_of(value: object) -> type:
    return float if type(value) is int else type(value)


def broken_promises(call: str, then: Outcome, now: Outcome) -> Iterator[str]:
    if now.code != then.code:
        yield f"the exit code is {now.code}, not {then.code}"
    for name, text in then.texts.items():
        if name not in now.texts:
            yield f"{name} is not written"
            continue
        found = places_of(now.texts[name])
        for place, value in places_of(text).items():
            if is_live(call) and fits(place, OF_THE_MACHINE):
                continue
            if place not in found:
                yield f"{name}: {place} is gone"
            elif kind_of(found[place]) != kind_of(value) or (
                holds_value(call, place) and found[place] != value
            ):
                yield f"{name}: {place} is {found[place]!r}, not {value!r}"

"""The ways in which a first commit can do harm. Each function gives one line for each cause."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from . import formats
from .clients import ALWAYS, CLIENTS
from .loading import TEXT, Item
from .tree import Tree

SETTINGS = {
    path
    for client in CLIENTS
    for path in re.split(r"[ |]", f"{client.servers} {client.hooks} {client.permissions} {client.config}")
}
FIXTURES = re.compile(r"(\w+[-_])?_*(fixtures?|templates?|testdata|test[-_]data|snapshots?)_*", re.IGNORECASE)
SAMPLES = re.compile(r"_*(tests?|e2e|examples?|samples?|demos?)_*", re.IGNORECASE)


def grouped(found: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each cause, with its first cases."""
    causes: dict[str, dict[str, None]] = defaultdict(dict)
    for cause, case in found:
        causes[cause][case] = None
    return [
        f"{cause}: {'; '.join(list(cases)[:3])}" + (f"; and {len(cases) - 3} more" if len(cases) > 3 else "")
        for cause, cases in causes.items()
    ]


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 50 else text[:50] + "…")


@dataclass(frozen=True)
class Change:
    """A tracked file that the commit alters. Modes are git's."""

    path: str
    old_mode: str
    new_mode: str
    old: bytes
    new: bytes


def is_settings(path: str) -> bool:
    return path in SETTINGS or f"{os.path.dirname(path)}/*{os.path.splitext(path)[1]}" in SETTINGS


def first_lost_line(change: Change) -> bytes | None:
    """The first old line that is not among the new ones, in order."""
    is_json = is_settings(change.path) and not change.path.endswith(".toml")
    remaining = iter(change.new.split(b"\n"))
    for old in change.old.removesuffix(b"\n").split(b"\n") if change.old else []:
        for new in remaining:
            if old == new or (is_json and old == re.sub(rb",(?=\s*(//.*)?$)", b"", new, count=1)):
                break
        else:
            return old
    return None


def values(path: str, data: bytes) -> Counter[str]:
    return Counter(formats.leaves(formats.settings(path, formats.decode(data))))


def harm_to_file(change: Change, in_place: bool) -> Iterator[tuple[str, str]]:
    path = change.path
    if change.new_mode == "000000":
        yield "removed or moved", path
    elif "120000" in (change.old_mode, change.new_mode):
        if change.old_mode == change.new_mode:
            yield "link points elsewhere", path
        else:
            yield "link became a file" if change.old_mode == "120000" else "file became a link", path
    else:
        if change.old_mode != change.new_mode:
            yield "mode changed", path
        if (line := first_lost_line(change)) is not None:
            yield "line lost or respelt", f"{path} {excerpt(formats.decode(line).strip())}"
        elif in_place and change.old != change.new and not is_settings(path):
            yield "changed in place", path
        if is_settings(path) and (lost := values(path, change.old) - values(path, change.new)):
            yield "setting lost", f"{path} {excerpt(next(iter(lost)))}"


def harm_to_files(changes: list[Change], in_place: bool) -> list[str]:
    return grouped(harm for change in changes for harm in harm_to_file(change, in_place))


def losses(before: list[Item], after: list[Item]) -> Iterator[tuple[str, str]]:
    kept: dict[tuple[str, str], set[str]] = defaultdict(set)
    for item in after:
        kept[item.kind, item.name].update(formats.lines(item.text))
    for item in before:
        now = kept.get((item.kind, item.name))
        lost = [line for line in formats.lines(item.text) if line not in (now or ())]
        if item.kind == TEXT and lost:
            yield "no longer loads text as it did", f"{item.path} {excerpt(lost[0])}"
        elif item.kind != TEXT and now is None:
            yield f"no longer has the {item.kind}", excerpt(item.name)
        elif lost:
            yield f"gets less of the {item.kind}", f"{item.name} {excerpt(lost[0])}"


# A paragraph or a name, with its kind.
Unit = tuple[str, str]


def occurrences(items: list[Item]) -> dict[Unit, dict[str, list[str]]]:
    """For each unit, and each time at which it loads, the files that bring it."""
    found: dict[Unit, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        if item.counts and item.kind == TEXT:
            for paragraph in formats.paragraphs(item.text):
                found[TEXT, paragraph][item.name].append(item.path)
        elif item.counts:
            found[item.kind, item.name][ALWAYS].append(item.path)
    return found


def together(times: dict[str, list[str]]) -> list[str]:
    """The most copies that are in force at once."""
    scoped = [paths for when, paths in times.items() if when != ALWAYS]
    return times.get(ALWAYS, []) + max(scoped, key=len, default=[])


def own_repeats(loads: Iterable[list[Item]]) -> dict[Unit, int]:
    """How often the authors themselves repeat each unit: the fewest copies that any client had."""
    fewest: dict[Unit, int] = {}
    for items in loads:
        for unit, times in occurrences(items).items():
            count = len(together(times))
            fewest[unit] = min(count, fewest.get(unit, count))
    return fewest


def repeats(before: list[Item], after: list[Item], own: dict[Unit, int]) -> Iterator[tuple[str, str]]:
    earlier = occurrences(before)
    for unit, times in occurrences(after).items():
        paths = together(times)
        if len(paths) > (len(together(earlier[unit])) if unit in earlier else own.get(unit, 1)):
            kind, name = unit
            files = " + ".join(dict.fromkeys(paths))
            if kind == TEXT:
                yield "loads text again", files if len(set(paths)) > 1 else f"within {files}"
            else:
                yield f"loads the {kind} again", f"{excerpt(name)} in {files}"


def harm_to_client(title: str, before: list[Item], after: list[Item], own: dict[Unit, int]) -> list[str]:
    return [f"{title} {line}" for line in grouped([*losses(before, after), *repeats(before, after, own)])]


def recorded(tree: Tree) -> set[str]:
    """The paths that kfc has taken as its output or as sources in place."""
    files = formats.listed(tree.settings(".kf-manifest.json").get("files"))
    sources = formats.sequence(formats.fields(tree.read("kf.yaml")).get("sources", ""))
    return {os.path.normpath(path) for path in [*(file["path"] for file in files), *sources]}


def left_out(tree: Tree, before: list[Item]) -> list[str]:
    taken = {spelling for path in recorded(tree) for spelling in (path, tree.real(path))}

    def is_taken(path: str) -> bool:
        spellings = (path.split("/"), tree.real(path).split("/"))
        return any("/".join(parts[: end + 1]) in taken for parts in spellings for end in range(len(parts)))

    # A listed folder may hold links to files elsewhere.
    taken |= {tree.real(item.path) for item in before if is_taken(item.path)}
    # An import joins two files, whichever of them kfc has recorded.
    pairs = {(item.importer, item.path) for item in before if item.importer}
    pairs |= {(imported, importer) for importer, imported in pairs}
    while reached := {tree.real(to) for start, to in pairs if is_taken(start) and not is_taken(to)}:
        taken |= reached
    # A file with `.local.` in its name is one person's, even where it has been committed.
    files = sorted(
        {item.path for item in before if item.top and item.text.strip() and ".local." not in item.path}
    )
    return grouped(("not taken in", path) for path in files if not is_taken(path))


def is_fixture(path: str) -> bool:
    """`tests/AGENTS.md` is about the tests, and a skill may have templates. Neither is a fixture."""
    *folders, name = path.split("/")
    for depth, folder in enumerate(folders, 1):
        if folder.startswith(".") or folder == "skills":
            return False
        is_about_folder = depth == len(folders) and name.endswith(".md")
        if FIXTURES.fullmatch(folder) or (SAMPLES.fullmatch(folder) and not is_about_folder):
            return True
    return False


def fixtures_taken(tree: Tree, tracked: list[str], added: list[str]) -> list[str]:
    """Fixtures that kfc has recorded, or whose text, found nowhere else, it has copied."""

    def bodies(paths: Iterable[str]) -> dict[str, str]:
        markdown = (path for path in paths if path.endswith((".md", ".mdc")))
        return {formats.split_front_matter(tree.read(path))[1].strip(): path for path in markdown}

    found = set(filter(is_fixture, recorded(tree)))
    fixtures = bodies(filter(is_fixture, tracked))
    if copied := (fixtures.keys() & bodies(added).keys()) - {""}:
        copied -= bodies(path for path in tracked if not is_fixture(path)).keys()
        found.update(fixtures[body] for body in copied)
    return grouped(("fixture taken in", path) for path in sorted(found))

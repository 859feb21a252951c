"""A checkout as a client sees it: links are followed, as long as they stay inside."""

import glob
import os
from pathlib import Path
from typing import Any

from . import formats


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        # For each file name, the subfolders that have it.
        self.folders: dict[str, list[str]] = {}
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(set(subfolders) - {".git", ".kf", "node_modules"})
            relative = os.path.relpath(folder, self.root)
            for name in names if relative != "." else []:
                self.folders.setdefault(name, []).append(relative)

    def real(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(self.root / path), self.root)

    def has(self, path: str) -> bool:
        return os.path.isfile(self.root / path) and not self.real(path).startswith("../")

    def read(self, path: str) -> str:
        return formats.decode((self.root / path).read_bytes()) if self.has(path) else ""

    def settings(self, path: str) -> dict[str, Any]:
        return formats.settings(path, self.read(path))

    def glob(self, pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=self.root, recursive=True)
        return sorted(os.path.normpath(path) for path in found if self.has(path))

    def find(self, places: str, folder: str = "") -> list[str]:
        """The files that match `places`, a list in the notation of `Client`."""
        for choice in places.split("|"):
            patterns = [os.path.join(glob.escape(folder), pattern) for pattern in choice.split()]
            if found := [path for pattern in patterns for path in self.glob(pattern)]:
                return found
        return []

"""Prints the licences of the crates in some programs. Arguments choose them, as for cargo."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

# A crate that wraps a C library has that library's licence in a subfolder.
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 80


def main() -> None:
    tree = cargo("tree", "--edges=normal", "--prefix=none", "--format={p}", *sys.argv[1:])
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))

    print("These programs hold the Rust standard library (MIT OR Apache-2.0) and these crates.\n")
    holders: dict[str, list[str]] = defaultdict(list)
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            title, texts = f"{crate['name']} {crate['version']}", licence_texts(crate)
            print(f"{title}: {crate['license']}")
            if not texts:
                credit = ", ".join(filter(None, [*crate["authors"], crate["repository"]]))
                print(f"    It has no licence file. Its manifest credits: {credit}")
            for text in texts:
                holders[text].append(title)
    for text, titles in holders.items():
        print("", RULE, *titles, RULE, "", text, sep="\n")


def licence_texts(crate: dict[str, Any]) -> list[str]:
    files = Path(crate["manifest_path"]).parent.rglob("*")
    texts = {
        path.read_text(encoding="utf-8", errors="replace").strip()
        for path in files
        if LICENCE_FILE.match(path.name) and path.suffix != ".rs" and path.is_file()
    }
    return sorted(texts)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


if __name__ == "__main__":
    main()

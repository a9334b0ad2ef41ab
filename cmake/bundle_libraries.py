"""Copies libraries into an installed package: bundle_libraries.py PATCHELF NM PACKAGE LIBRARY...

The loader takes a library for another of the same name, and takes a symbol from whatever was first
loaded with RTLD_GLOBAL. So both get names of kriga's own, in every file of the package.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

KEPT = re.compile(
    r"""
    .*kriga | PyInit_
    | _Z[A-Z]*(S[abdiost]|9__gnu_cxx|n[aw]|d[al])  # The C++ runtime's, which a process must share.
    | _ITM_ | __gmon_ | _*pthread_                 # The C runtime's.
    """,
    re.VERBOSE,
)


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def copy_renamed(patchelf: str, library: Path, folder: Path) -> tuple[str, str]:
    """Returns the library's name for the loader, and the copy's."""
    theirs = run(patchelf, "--print-soname", library)
    ours = f"libkriga_{theirs.removeprefix('lib')}"
    copy = folder / ours
    # oneTBB looks for these two by name, and would take another package's. It needs neither.
    copy.write_bytes(re.sub(rb"libtbb(malloc|bind)", rb"lib-no\1", library.read_bytes()))
    run(patchelf, "--set-soname", ours, copy)
    if search_path := run(patchelf, "--print-rpath", library):
        run(patchelf, "--set-rpath", search_path.replace("$ORIGIN", str(library.parent)), copy)
    return theirs, ours


def symbols_of(nm: str, library: Path) -> Iterator[str]:
    """Those that it defines, and those that it uses if anyone does, such as OpenMP's."""
    for line in run(nm, "--dynamic", "--portability", library).splitlines():
        symbol, kind = line.split()[:2]
        name, _, version = symbol.partition("@")
        is_defined = kind not in "UwvA"  # The last is a version's own name.
        if is_defined or (kind == "w" and not version):
            yield name


def main(patchelf: str, nm: str, package: Path, libraries: list[Path]) -> None:
    names = [copy_renamed(patchelf, each, package / "lib") for each in libraries]
    shared = [*package.glob("lib/*"), *package.glob("*.so")]
    symbols = sorted({name for each in shared for name in symbols_of(nm, each)})
    with tempfile.NamedTemporaryFile("w") as table:
        # Debuggers and profilers still demangle a name that has a suffix.
        table.writelines(f"{name} {name}.kriga\n" for name in symbols if not KEPT.match(name))
        table.flush()
        needs = [word for pair in names for word in ("--replace-needed", *pair)]
        run(
            patchelf,
            *needs,
            "--rename-dynamic-symbols",
            table.name,
            *shared,
            *package.glob("bin/*"),
        )


if __name__ == "__main__":
    patchelf, nm, package, *libraries = sys.argv[1:]
    main(patchelf, nm, Path(package), [Path(each) for each in libraries if not each.endswith(".a")])

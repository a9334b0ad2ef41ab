"""Runs clang-tidy on what a build folder compiles of ours: tidy.py BUILD [PART OF A PATH].

With the release preset those are the unity files, so each folder parses Eigen once.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUR_OBJECTS = re.compile(r"CMakeFiles/(_core|kriga\w*)\.dir/")


def check(build: str, source: str) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", build]
    # The flags are GCC's, and one instruction set says all that there is to say of SIMD code.
    flags = ["-Wno-unknown-warning-option", "-Qunused-arguments", "-DHWY_COMPILE_ONLY_STATIC"]
    command += [f"--extra-arg={flag}" for flag in flags]
    done = subprocess.run([*command, source], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, part: str = "") -> int:
    # Clang refuses GCC's scheduling flags, so it reads a copy of the commands without them.
    commands = re.sub(r" -fsched[\w-]+", "", (Path(build) / "compile_commands.json").read_text())
    build = os.path.join(build, "tidy")
    os.makedirs(build, exist_ok=True)
    (Path(build) / "compile_commands.json").write_text(commands)
    entries = json.loads(commands)
    ours = {e["file"] for e in entries if OUR_OBJECTS.search(e["command"])}
    # Clang cannot read nvcc's commands. The stand-in for a card has the code that those share.
    sources = {file for file in ours if part in file and not file.endswith(".cu")}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda source: check(build, source), sorted(sources)))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

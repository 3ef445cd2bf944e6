#!/usr/bin/env python3
"""Runs the real test runners on projects.txt, and writes what they print to runs/.

usage: capture.py NODE_MODULES NAME...

Each runs/NAME.txt starts with `FOLDER $ COMMAND`. This fills in the exit status and the output, and
`go test -update` then adds the report, to be checked by eye. NODE_MODULES holds jest, vitest, mocha, tape and typescript.
"""
import os
import pathlib
import re
import subprocess
import sys
import tempfile

here = pathlib.Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as scratch:
    top = pathlib.Path(scratch).resolve()
    parts = re.split(r"^-- (.+) --\n", (here / "projects.txt").read_text(), flags=re.M)
    for name, text in zip(parts[1::2], parts[2::2]):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    (top / "js/node_modules").symlink_to(sys.argv[1])
    env = os.environ | {"RUST_BACKTRACE": "0"}
    for name in sys.argv[2:]:
        file = here / "runs" / f"{name}.txt"
        heading = file.read_text().split("\n")[0]
        folder, command = heading.split(" $ ", 1)
        done = subprocess.run(["bash", "-c", command], cwd=top / folder, env=env, text=True, capture_output=True,
                              stdin=subprocess.DEVNULL)
        output = re.sub(r"\x1b\[[\d;]*[a-zA-Z]", "", done.stdout + done.stderr)
        output = output.replace(str(top / folder), "/project").replace(sys.argv[1], "/project/node_modules")
        output = re.sub(r"(?m)^\[INFO\] Download.*\n", "", output).replace(str(pathlib.Path.home()) + "/", "/home/me/")
        file.write_text(f"{heading}\nexit {done.returncode}\n{output}")

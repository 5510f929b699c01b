"""Installs each decoder of released.toml, fuzzes it, and prints whether its bug was found.

Usage: python released_bugs.py JSONTALLY [PACKAGE...]. An entry that needs another Python finds it
on PATH, such as `python3.9`.
"""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

SECONDS = 60
Entry = dict[str, str]


def install(entry: Entry, folder: Path) -> list[str]:
    """Returns the flag that adds the decoder."""
    package, version = entry["package"], entry["version"]
    function = entry.get("function", "wrapper:decode")
    if entry["language"] == "node":
        command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
        command.append(f"{package}@{version}")
        wrapper = "wrapper.js"
    else:
        python = f"python{entry['python']}" if "python" in entry else sys.executable
        command = [python, "-m", "pip", "install", "--quiet", "--target", str(folder)]
        command.append(f"{package}=={version}")
        wrapper, function = "wrapper.py", f"{function}@{python}"
    subprocess.run(command, check=True, capture_output=True)
    (folder / wrapper).write_text(entry.get("wrapper", ""))
    return [f"--{entry['language']}", function]


def fuzz(command: list[str], folder: Path) -> Any:  # noqa: ANN401
    """The time includes the sweeps, so a signal ends the run."""
    command = ["timeout", "--preserve-status", str(SECONDS), *command, f"--seconds={SECONDS}"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not run.stdout:
        sys.exit(run.stderr)
    return json.loads(run.stdout)


def main() -> None:
    jsontally, *packages = sys.argv[1:]
    print("| decoder | bug | found as | seconds | other faults |\n| --- | --- | --- | --: | --: |")
    for entry in tomllib.loads(Path(__file__).with_name("released.toml").read_text())["decoder"]:
        if packages and entry["package"] not in packages:
            continue
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            command = [str(Path(jsontally).resolve()), "fuzz", "--conform", "--oracle=cmd"]
            command += ["--json", "--seed=1", *install(entry, folder)]
            # The first fault may be another one.
            for flags in (["--fail-fast"], ["--corpus=new"]):
                report = fuzz(command + flags, folder)
                faults, found = report["oracles"][0]["faults"], []
                for fault in faults:
                    finding = json.loads((folder / fault["path"]).read_text())
                    text = bytes.fromhex(finding["input_hex"]).decode("latin-1")
                    if fault["law"] == entry["law"] and re.search(entry["shows"], text, re.S):
                        found.append(fault["id"])
                if found or not faults:
                    break
        decoder = f"{entry['package']} {entry['version']} ({entry['language']})"
        outcome = f"`{found[0]}`" if found else "**missed**"
        figures = f"{report['seconds']:.1f} | {len(faults) - len(found)}"
        print(f"| {decoder} | {entry['bug']} | {outcome} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

"""Makes Python import the copy wherever it would import the original project.

An editable install names the original, either on `sys.path` or in a finder of its own.
Python runs this module at its start, so the programs that a test starts are covered too.
"""

from __future__ import annotations

import os
import site
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "trees"), "rb") as trees:
    ORIGINAL, COPY = (os.fsdecode(it) + os.sep for it in trees.read().split(b"\0"))


def in_copy(path: str) -> str:
    """The copy's counterpart of `path`, or `path` if it has none."""
    real = os.path.realpath(path) + os.sep
    if real.startswith(COPY) or not real.startswith(ORIGINAL):
        return path
    copy = os.path.normpath(COPY + real[len(ORIGINAL) :])
    return copy if os.path.exists(copy) else path


class CopyFinder:
    """Asks the other finders, and moves what they find in the original."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if not spec.has_location or not spec.origin or in_copy(spec.origin) == spec.origin:
                return spec
            folders = spec.submodule_search_locations
            moved = None if folders is None else [in_copy(folder) for folder in folders]
            return spec_from_file_location(
                name, in_copy(spec.origin), submodule_search_locations=moved
            )
        return None


def is_original_installed() -> bool:
    """Whether a `.pth` file names the original, or a finder that such a file has imported."""
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            stem, extension = os.path.splitext(name)
            if extension == ".pth" or (extension == ".py" and stem in sys.modules):
                with open(os.path.join(folder, name), "rb") as file:
                    if os.fsencode(ORIGINAL[:-1]) in file.read():
                        return True
    return False


def with_this_module(variables: Mapping[str, str]) -> dict[str, str]:
    decoded = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
    others = [it for it in decoded.get("PYTHONPATH", "").split(os.pathsep) if it and it != HERE]
    return {**decoded, "PYTHONPATH": os.pathsep.join([HERE, *others])}


def follow_children() -> None:
    """Keeps this module on the path of a program that is given variables of its own."""
    import functools
    import subprocess

    def follow(owner: object, name: str, place: int) -> None:
        start: Callable[..., object] = getattr(owner, name)

        @functools.wraps(start)
        def followed(*arguments: Mapping[str, str], **named: Mapping[str, str] | None) -> object:
            given = arguments[place] if len(arguments) > place else named.get("env")
            variables = with_this_module(os.environ if given is None else given)
            if len(arguments) > place:
                return start(*arguments[:place], variables, *arguments[place + 1 :], **named)
            return start(*arguments, **{**named, "env": variables})

        setattr(owner, name, followed)

    follow(subprocess.Popen, "__init__", 11)
    for name in ("execve", "posix_spawn", "posix_spawnp"):
        follow(os, name, 2)


def run_hidden_sitecustomize() -> None:
    """Runs the module of this name that Python would have run without this one."""
    later = sys.path[sys.path.index(HERE) + 1 :]
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = [in_copy(path) for path in sys.path]
sys.meta_path.insert(0, CopyFinder())
if is_original_installed():
    follow_children()
run_hidden_sitecustomize()

"""Imports a file and ends the process. On a failure it writes a report and exits with 1."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path


def module_name(file: Path) -> str:
    """The name by which the project would import `file`. Puts its top folder on the path."""
    top = next(it for it in file.parents if not (it / "__init__.py").exists())
    if str(top) not in sys.path:
        sys.path.append(str(top))
        # A package needs no `__init__.py`.
        if top == file.parent:
            top = next((it for it in top.parents if str(it) in sys.path), top)
    parts = file.relative_to(top).with_suffix("").parts
    return ".".join(parts[:-1] if file.stem == "__init__" else parts)


def load(file: Path, name: str) -> None:
    # Importing a file again under another name can fail, as when it registers a class.
    modules = (it for it in list(sys.modules.values()) if type(it) is type(sys))
    if any(vars(it).get("__file__") == str(file) for it in modules):
        return
    if all(part.isidentifier() for part in name.split(".")):
        try:
            spec = importlib.util.find_spec(name)
        except ModuleNotFoundError as error:
            # Another module has the name of one of its folders.
            if not f"{name}.".startswith(f"{error.name}."):
                raise
        else:
            if spec and os.path.realpath(spec.origin or "") == str(file):
                importlib.import_module(name)
                return
    loader = SourceFileLoader("edited", str(file))
    module = sys.modules["edited"] = type(sys)("edited")
    module.__file__ = str(file)
    loader.exec_module(module)


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "it exits with an error"
    return f"{type(error).__name__}: {error}".splitlines()[0]


def failed_imports(file: Path, name: str) -> Iterator[str]:
    """A file that ends early even without the edit would hide a broken import below that."""
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    try:
        statements = ast.parse(file.read_bytes()).body
    except SyntaxError:
        return
    for statement in statements:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            try:
                code = compile(ast.Module([statement], []), file, "exec")
                exec(code, {"__package__": package})
            except BaseException as error:
                yield describe(error)


def main(path: str, report: str) -> None:
    file, errors = Path(path), []
    name = module_name(file)
    sys.argv = [path]
    try:
        load(file, name)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            errors.append(describe(error))
        errors += failed_imports(file, name)
    Path(report).write_text("\n".join(dict.fromkeys(errors)), "utf-8", "replace")
    # It may have started threads, or asked for something to be done at exit.
    os._exit(1 if errors else 0)


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    main(*sys.argv[1:])

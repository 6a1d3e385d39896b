"""Print the experiments in a folder as JSON, from their syntax alone: no script is run."""

from __future__ import annotations

import ast
import json
import math
import re
import sys
import tokenize
from pathlib import Path
from typing import Any, NamedTuple

MAX_FILE_SIZE = 1 << 20
TYPES: dict[str, type] = {"int": int, "float": float, "str": str, "bool": bool, "list": list, "dict": dict}
SYNONYMS = {"List": "list", "Sequence": "list", "Dict": "dict", "Mapping": "dict"}


class ProblemError(Exception):
    """Why a file is no experiment."""

    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(message)
        self.problem = {"file": file, "line": line, "message": message}


def read(folder: Path, file: str) -> tuple[str, ast.Module]:
    try:
        if (folder / file).stat().st_size > MAX_FILE_SIZE:
            raise ProblemError(file, 0, "the file exceeds the limit of 1 MiB")
        with tokenize.open(folder / file) as stream:
            text = stream.read()
        return text, ast.parse(text)
    except SyntaxError as error:
        raise ProblemError(file, error.lineno or 0, f"syntax error: {error.msg}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProblemError(file, line, "the text is not UTF-8") from None
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        raise ProblemError(file, 0, f"cannot be read: {error}") from None


def imported_files(folder: Path, file: str, tree: ast.Module) -> list[str]:
    """List the folder's files that the import statements of one may load."""
    modules: list[list[str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = file.split("/")[: -node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            modules += [[*base, alias.name] for alias in node.names]
    modules += [parts[1:] for parts in modules if parts[0] == folder.name]
    paths = {"/".join(parts[:n]) for parts in modules for n in range(1, len(parts) + 1)}
    return [name for path in sorted(paths) for name in (f"{path}.py", f"{path}/__init__.py") if (folder / name).is_file()]


def with_imports(folder: Path, file: str, problems: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Read a script and all that it imports from the folder, directly or not. Add the broken files to problems."""
    texts: dict[str, str] = {}
    pending = [file, "__init__.py"] if (folder / "__init__.py").is_file() else [file]
    while pending:
        name = pending.pop()
        if name in texts:
            continue
        try:
            texts[name], tree = read(folder, name)
        except ProblemError as error:
            # The script may run without it. Fixing it changes the digest.
            texts[name], problems[name] = "", error.problem
            continue
        pending += imported_files(folder, name, tree)
    return texts


def name_of(node: ast.expr | None) -> str:
    if isinstance(node, ast.Subscript):
        return name_of(node.value)
    if isinstance(node, ast.Constant):
        return str(node.value)
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return SYNONYMS.get(name, name)


def literal(node: ast.expr | None) -> Any:
    """Evaluate a constant that survives JSON unchanged, or else return None."""
    try:
        value = ast.literal_eval(node) if node else None
        return value if json.loads(json.dumps(value, allow_nan=False)) == value else None
    except (ValueError, TypeError):
        return None


def bound(node: ast.expr, side: int) -> float:
    """Read one end of a range. One that is open becomes the largest float."""
    if re.fullmatch(r"[-+]?(None|1e309|(\w+\.)?inf|float\('[-+]?inf'\))", ast.unparse(node)):
        return side * sys.float_info.max
    value = literal(node)
    if not isinstance(value, (int, float)) or not math.isfinite(value):
        raise ValueError(f"the bound {ast.unparse(node)} is not a plain number, so it cannot be enforced")
    return value


class Annotation(NamedTuple):
    kind: str
    limits: list[float] | None = None
    choices: list[Any] | None = None


def read_annotation(node: ast.expr) -> Annotation:
    name, items = name_of(node), []
    if isinstance(node, ast.Subscript):
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    elif isinstance(node, ast.BinOp):
        name, items = "Union", [node.left, node.right]
    given = [item for item in items if not (isinstance(item, ast.Constant) and item.value is None)]
    if name == "Annotated" and items:
        inner = read_annotation(items[0])
        for item in items[1:]:
            if inner.kind in ("int", "float") and isinstance(item, ast.Tuple) and len(item.elts) >= 2:
                return inner._replace(limits=[bound(item.elts[0], -1), bound(item.elts[1], 1)])
        return inner
    if name in ("Optional", "Union") and given:
        first = read_annotation(given[0])
        return first if len(given) == 1 else first._replace(choices=None)
    choices = [literal(item) for item in given] if name == "Literal" else []
    if choices:
        name = type(choices[0]).__name__
    return Annotation(name if name in TYPES else "str", choices=None if None in choices else choices)


def parameter(arg: ast.arg, annotation: ast.expr, default: ast.expr | None, doc: str) -> dict[str, Any]:
    kind, limits, choices = read_annotation(annotation)
    value = literal(default)
    fits = type(value) is TYPES[kind] or (kind == "float" and type(value) is int)
    if not fits or (limits and not limits[0] <= value <= limits[1]):
        value = None  # Python then applies the default itself
    described = re.search(rf"^\s*(?::param )?{arg.arg}(?: \(.*?\))?: +(.+)$", doc.split("Returns:")[0], re.MULTILINE)
    remarks = [described.group(1)] if described else []
    if choices:
        remarks.append(f"One of {json.dumps(choices, ensure_ascii=False)}")
    return {
        "name": arg.arg,
        "type": kind,
        "default": value,
        "range": limits,
        "required": default is None,
        "description": ". ".join(remarks),
        "choices": choices,
    }


def parameters(file: str, args: ast.arguments, doc: str) -> list[dict[str, Any]]:
    positional = args.posonlyargs + args.args
    defaults: list[ast.expr | None] = [None] * (len(positional) - len(args.defaults))
    found = []
    for arg, default in zip(positional + args.kwonlyargs, [*defaults, *args.defaults, *args.kw_defaults]):
        try:
            if arg in args.posonlyargs:
                raise ValueError("it must be possible to pass it by name")
            if arg.annotation:
                found.append(parameter(arg, arg.annotation, default, doc))
            elif default is None:
                raise ValueError("it needs a type, such as float")
        except ValueError as error:
            raise ProblemError(file, arg.lineno, f"parameter {arg.arg}: {error}") from None
    return found


def named_fit(file: str, tree: ast.Module) -> str:
    for node in tree.body:
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if name_of(target) == "QLAB_FIT":
                fit = literal(node.value)
                if not isinstance(fit, str):
                    raise ProblemError(file, node.lineno, "QLAB_FIT must be a built-in experiment's name in quotes")
                return fit
    return ""


def experiment(folder: Path, file: str, helpers: set[str]) -> dict[str, Any] | None:
    _, tree = read(folder, file)
    functions = (node for node in tree.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)))
    function = next((node for node in functions if not node.name.startswith("_")), None)
    if function is None or (name_of(function.returns) != "dict" and file in helpers):
        return None
    if name_of(function.returns) != "dict":
        raise ProblemError(file, function.lineno, f"its first public function, {function.name}, must be marked -> dict")
    doc = ast.get_docstring(function) or ""
    found = parameters(file, function.args, doc)
    return {
        "name": function.name,
        "description": doc.split("\n")[0],
        "parameters": found,
        "choices": {each["name"]: each["choices"] for each in found if each["choices"]},
        "fit": named_fit(file, tree),
        "file": file,
    }


def main(folder: Path) -> None:
    files = sorted(path.name for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
    problems: dict[str, dict[str, Any]] = {}
    texts = {file: with_imports(folder, file, problems) for file in files}
    helpers = {name for file in files for name in texts[file] if name != file}
    scripts = []
    for file in files:
        try:
            found = experiment(folder, file, helpers)
        except ProblemError as error:
            problems[file] = error.problem
            continue
        if found:
            scripts.append({**found, "files": texts[file]})
    json.dump({"scripts": scripts, "problems": [problems[file] for file in sorted(problems)]}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

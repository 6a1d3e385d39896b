"""Print the experiments in a folder as JSON, from their syntax alone: no script is run."""

from __future__ import annotations

import ast
import json
import math
import re
import sys
import tokenize
from pathlib import Path
from typing import Any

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


def with_imports(folder: Path, file: str) -> dict[str, str]:
    """Read a script and all that it imports from the folder, directly or not."""
    texts: dict[str, str] = {}
    pending = [file, "__init__.py"] if (folder / "__init__.py").is_file() else [file]
    while pending:
        name = pending.pop()
        if name in texts:
            continue
        try:
            texts[name], tree = read(folder, name)
        except ProblemError:
            # The run reports it, if the script needs it. Fixing it changes the digest.
            texts[name] = ""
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


def read_annotation(node: ast.expr) -> tuple[str, list[float] | None]:
    """Return a parameter's type and range."""
    name, items = name_of(node), []
    if isinstance(node, ast.Subscript):
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    elif isinstance(node, ast.BinOp):
        name, items = "Union", [node.left, node.right]
    if name == "Annotated" and items:
        kind, limits = read_annotation(items[0])
        for item in items[1:]:
            if kind in ("int", "float") and isinstance(item, ast.Tuple) and len(item.elts) >= 2:
                return kind, [bound(item.elts[0], -1), bound(item.elts[1], 1)]
        return kind, limits
    if name in ("Optional", "Union") and items:
        return read_annotation(next((item for item in items if name_of(item) != "None"), items[0]))
    if name == "Literal" and items:
        name = type(literal(items[0])).__name__
    return name if name in TYPES else "str", None


def parameter(arg: ast.arg, annotation: ast.expr, default: ast.expr | None, doc: str) -> dict[str, Any]:
    kind, limits = read_annotation(annotation)
    value = literal(default)
    fits = type(value) is TYPES[kind] or (kind == "float" and type(value) is int)
    if not fits or (limits and not limits[0] <= value <= limits[1]):
        value = None  # Python then applies the default itself
    described = re.search(rf"^\s*(?::param )?{arg.arg}(?: \(.*?\))?: +(.+)$", doc.split("Returns:")[0], re.MULTILINE)
    return {
        "name": arg.arg,
        "type": kind,
        "default": value,
        "range": limits,
        "required": default is None,
        "description": described.group(1) if described else "",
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
    return {
        "name": function.name,
        "description": doc.split("\n")[0],
        "parameters": parameters(file, function.args, doc),
        "fit": named_fit(file, tree),
        "file": file,
    }


def main(folder: Path) -> None:
    files = sorted(path.name for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
    texts = {file: with_imports(folder, file) for file in files}
    helpers = {name for file in files for name in texts[file] if name != file}
    scripts, problems = [], []
    for file in files:
        try:
            found = experiment(folder, file, helpers)
        except ProblemError as error:
            problems.append(error.problem)
            continue
        if found:
            scripts.append({**found, "files": texts[file]})
    json.dump({"scripts": scripts, "problems": problems}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Prints, as JSON lines, what ast finds in every Nth file of the standard library."""
import ast
import json
import pathlib
import sys
import sysconfig
import tokenize


def definitions(node, prefix):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield {"Name": prefix + child.name, "EndLine": child.end_lineno}
            yield from definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from definitions(child, prefix)


library = pathlib.Path(sysconfig.get_path("stdlib"))
paths = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
for path in paths[::int(sys.argv[1])]:
    try:
        with tokenize.open(path) as file:
            text = file.read()
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        continue  # The library's own tests hold files that are invalid on purpose.
    print(json.dumps({"Path": str(path), "Text": text, "Definitions": list(definitions(tree, ""))}))

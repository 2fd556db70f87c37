"""Nested lists and objects in one cell: as JSON, or as pandas prints them into a CSV. Nothing in a cell is ever run."""

import ast
import json
import re
import warnings
from contextlib import suppress

from calibration.core.errors import CellError
from calibration.formats.json_text import parse_json

_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
# A value, and whether another follows it with no comma, as in numpy's arrays. Python would join two such strings.
_VALUE = re.compile(rf"""({_STRING}|[\w.+-]++|[\]}})])(\s++(?=['"\w\[{{-]))?""")


class _WithoutNumpy(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`array([1], dtype=object)` and `np.float64(1)` stand for their first argument."""
        is_numpy = ast.unparse(node.func).startswith(("array", "np."))
        return self.visit(node.args[0]) if is_numpy and node.args else node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(None) if node.id == "nan" else node


def nested(cell: object) -> object:
    """The list or object that a cell spells out. Any other cell is given back as it is.

    >>> nested("[{'role': 'user'} {'role': None}]"), nested("['yes' 'no']"), nested("[1] is a footnote")
    ([{'role': 'user'}, {'role': None}], ['yes', 'no'], '[1] is a footnote')
    """
    if not isinstance(cell, str) or (written := cell.strip())[:1] + written[-1:] not in ("[]", "{}"):
        return cell
    with suppress(CellError):
        return parse_json(written)
    with_commas = _VALUE.sub(lambda match: match[1] + "," * bool(match[2]), written)
    with (
        suppress(CellError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        printed = ast.literal_eval(_WithoutNumpy().visit(ast.parse(with_commas, mode="eval")))
        return parse_json(json.dumps(printed))
    return cell


def nested_object(cell: object) -> dict[str, object]:
    """The object in a cell, or an empty one."""
    return found if isinstance(found := nested(cell), dict) else {}

"""Calls a check's function on the answer in standard input, and prints what it returned or raised."""
import importlib.util
import json
import math
import os
import sys
import textwrap
from typing import Any, Callable


def load(file: str, code: str) -> Callable[[Any, Any], Any]:
    if not file:
        body = code if "\n" in code else "return " + code
        names: dict[str, Any] = {"json": json, "math": math}
        exec("def main(output, context):\n" + textwrap.indent(body, "    "), names)
        return names["main"]
    sys.path.insert(0, os.path.dirname(os.path.abspath(file)))
    spec = importlib.util.spec_from_file_location("check", file)
    found: Any = importlib.util.module_from_spec(spec)
    sys.modules["check"] = found
    spec.loader.exec_module(found)
    for name in (code or "get_assert").split("."):
        found = getattr(found, name)
    return found


def plain(value: Any) -> Any:
    if isinstance(value, str):
        return plain(json.loads(value if value.startswith("{") else value.lower()))
    if hasattr(value, "item"):  # NumPy's numbers
        return value.item()
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", None)
    if fields is None:
        return value
    reason = fields.get("reason")
    return {
        "pass": plain(fields.get("pass", fields.get("pass_"))),
        "score": plain(fields.get("score")),
        "reason": reason[:1500] if isinstance(reason, str) else None,
    }


def main() -> None:
    call = json.load(sys.stdin.buffer)
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    function = load(call["file"], call["code"])
    try:
        result = json.dumps({"value": plain(function(call["output"], call["context"]))}, allow_nan=False)
    except ImportError:
        raise
    except Exception as error:
        result = json.dumps({"threw": repr(error)[:1500]})
    results.write(result if len(result) < 4000 else '{"value": null}')
    results.close()


main()

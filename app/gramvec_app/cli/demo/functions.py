"""The demo's records: the documented, public functions of the Python installation."""

import re
from collections.abc import Iterable, Iterator

from gramvec_app.cli.demo.prose import Module

# Far faster than parsing, and right nearly always. A method's class is the last one above it.
_DEFINITION = re.compile(
    r"""
    \n(?:
        class[ ](?P<owner>\w+)
        | (?P<indent>[ ]{4})?(?:async[ ])?def[ ](?P<name>\w+)
          (?:\((?P<arguments>(?:[^()]++|\([^()]*+\))*+)\)[^:\n]*:\s+[ru]?"{3}\s*(?P<text>
              (?:[^"\n]++|"(?!"")|\n(?![ ]*\n))*+  # up to the first blank line
          ))?
    )""",
    re.VERBOSE,
)


def gather_functions(modules: Iterable[Module]) -> list[dict[str, str]]:
    """A record for each function or method, with the first paragraph of its docstring."""
    records = {record["name"]: record for module in modules for record in _functions(module)}
    return [records[name] for name in sorted(records)]


def _functions(module: Module) -> Iterator[dict[str, str]]:
    owner = None
    for found in _DEFINITION.finditer("\n" + module.source):
        if not found["indent"]:
            owner = found["owner"]
        # An indented function outside a class is nested in another.
        names = [owner, found["name"]] if found["indent"] else [found["name"]]
        if found["text"] and all(name and name[0] != "_" for name in names):
            yield {
                "name": ".".join([module.name, *names]),
                "summary": " ".join(found["text"].split()),
                "signature": f"{found['name']}({' '.join(found['arguments'].split()).rstrip(',')})",
                "module": module.name,
                "package": module.name.partition(".")[0],
            }

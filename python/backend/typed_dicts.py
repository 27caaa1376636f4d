"""Writes the protocol's types in Python, from the TypeScript declarations that `cargo xtask module` generates."""

import ast
import re
from dataclasses import dataclass, field

HEADER = '''"""The events, answers and requests of toolgate's module. This file is generated from their Rust types."""

from os import PathLike
from typing import Any, Final, Literal, TypedDict, Union

from typing_extensions import NotRequired
'''
TOKEN = re.compile(r"""/\*\*.*?\*/|//.*?\n|"(?:[^"\\]|\\.)*"|'[^']*'|\w+|\S""", re.DOTALL)
PRIMITIVES = {"string": "str", "boolean": "bool", "number": "int", "null": "None", "unknown": "Any"}
# TypeScript has one kind of number. These names, of types and of keys, stand for those that may be fractions.
FRACTIONS = {"Amount", "cost_so_far", "false_stop_rate"}
FOLDERS = {"workspace", "cwd", "home"}
# A call's keys that `wrap` fills in, or takes in another form.
NOT_DESCRIPTIONS = {"id", "tool", "args", "facts", "claim"}


@dataclass
class Key:
    type: str
    is_optional: bool
    doc: str


@dataclass
class Shape:
    """A type as Python writes it, or the keys of an object that is to become a `TypedDict`."""

    text: str = "dict[str, Any]"
    keys: dict[str, Key] = field(default_factory=dict)


def translate(declarations: str) -> str:
    return _Translator(declarations).module()


class _Translator:
    def __init__(self, declarations: str) -> None:
        self.tokens: list[str] = [
            token for token in reversed(TOKEN.findall(declarations)) if not token.startswith("//")
        ]
        self.name = ""

    def module(self) -> str:
        constants, classes, aliases = [], [], []
        objects: dict[str, dict[str, Key]] = {}
        while self.tokens:
            doc = self.doc()
            self.expect("export")
            kind, self.name = self.tokens.pop(), self.tokens.pop()
            self.expect("=")
            if kind == "const":
                constants.append(f"{self.name}: Final = {self.constant()!r}\n{_docstring(doc)}")
                continue
            shape = self.union()
            self.expect(";")
            if shape.keys:
                objects[self.name] = shape.keys
                classes.append(_class(self.name, doc, shape.keys))
            else:
                aliases.append(f"{self.name} = {shape.text}\n{_docstring(doc)}")
        return "\n\n".join([HEADER, "".join(constants), *classes, *_derived(objects), "".join(aliases)])

    def constant(self) -> object:
        parts = []
        while not self.takes(";"):
            parts.append(self.tokens.pop())
        return ast.literal_eval("".join(parts))

    def union(self) -> Shape:
        members = [self.intersection()]
        while self.takes("|"):
            members.append(self.intersection())
        if len(members) == 1:
            return members[0]
        texts = list(dict.fromkeys(member.text for member in members))
        literals = [text.removeprefix("Literal[")[:-1] for text in texts if text.startswith("Literal[")]
        others = [text for text in texts if not text.startswith("Literal[")]
        texts = [f"Literal[{', '.join(literals)}]", *others] if literals else others
        return Shape(texts[0] if len(texts) == 1 else f"Union[{', '.join(texts)}]")

    def intersection(self) -> Shape:
        """Only objects that are written out can be joined. Any other intersection is left a plain `dict`."""
        members = [self.single()]
        while self.takes("&"):
            members.append(self.single())
        if len(members) == 1 or members[0].text == "str":
            return members[0]
        is_written_out = all(member.keys for member in members)
        return Shape(keys={name: key for it in members for name, key in it.keys.items()} if is_written_out else {})

    def single(self) -> Shape:
        token = self.tokens.pop()
        if token == "{":
            return self.object()
        if token == "(":
            inner = self.union()
            self.expect(")")
            return inner
        if token == "[":
            return Shape(f"list[{self.listed(']')[0]}]")
        if token == "Array":
            self.expect("<")
            return Shape(f"list[{self.listed('>')[0]}]")
        if token == "Record":
            self.expect("<")
            self.listed(">")
            return Shape()
        if token[0] in "\"'":
            return Shape(f"Literal[{token}]")
        if token == "number" and self.name in FRACTIONS:
            return Shape("float")
        return Shape(PRIMITIVES.get(token, repr(token)))

    def object(self) -> Shape:
        if self.takes("["):
            self.expect("key", "in", "string", "]", ":")
            values = self.union()
            self.expect("}")
            return Shape(f"dict[str, {values.text}]")
        keys = {}
        while not self.takes("}"):
            doc, name, is_optional = self.doc(), self.tokens.pop().strip('"'), self.takes("?")
            self.expect(":")
            text = self.union().text
            if name in FRACTIONS:
                text = "float"
            if self.name == "Context" and name in FOLDERS:
                text = "Union[str, PathLike[str]]"
            keys[name] = Key(text, is_optional, doc)
            self.takes(",")
        return Shape(keys=keys)

    def listed(self, end: str) -> list[str]:
        texts = [self.union().text]
        while self.takes(","):
            texts.append(self.union().text)
        self.expect(end)
        return texts

    def doc(self) -> str:
        if not self.tokens[-1].startswith("/**"):
            return ""
        return " ".join(word for word in self.tokens.pop()[3:-2].split() if word != "*")

    def takes(self, token: str) -> bool:
        is_next = self.tokens[-1] == token
        if is_next:
            self.tokens.pop()
        return is_next

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.takes(token):
                raise SyntaxError(f"In `{self.name}`, `{token}` was expected, and not `{self.tokens[-1]}`.")


def _derived(objects: dict[str, dict[str, Key]]) -> list[str]:
    either = {name: Key(key.type, False, key.doc) for name, key in (objects["Receipt"] | objects["Decision"]).items()}
    description = {name: key for name, key in objects["Call"].items() if name not in NOT_DESCRIPTIONS}
    return [
        _class("AnyAnswer", "A `Decision` or a `Receipt`. Which keys it has depends on the event.", either),
        _class("CallDescription", "What a host knows about a call, besides its tool and arguments.", description),
    ]


def _class(name: str, doc: str, keys: dict[str, Key]) -> str:
    lines = [f"class {name}(TypedDict):\n", _docstring(doc, "    ")]
    for key_name, key in keys.items():
        lines.append(f"    {key_name}: {f'NotRequired[{key.type}]' if key.is_optional else key.type}\n")
        lines.append(_docstring(key.doc, "    "))
    return "".join(lines)


def _docstring(doc: str, indent: str = "") -> str:
    return f"{indent}{doc!r}\n" if doc else ""

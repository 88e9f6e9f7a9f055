"""Splits `scratch` records into one variable for each field (scalar replacement of aggregates).

LLVM keeps a whole record in memory once any of its arrays has a variable index. After the split, its numbers can live
in registers or be constants, and a field that nothing reads is never written. llvmlite cannot change instructions, so
this module edits their text, after inlining and before any pass has merged the steps of an address.

The split relies on one rule, which bounds checks enforce: a pointer to a field is used only for that field. Where a
pointer escapes, as into a call, the largest field or record that begins there stays in one piece.
"""

import functools
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from montecard.sim.compiler.internals.intrinsics import _primitive
from montecard.sim.compiler.internals.record_types import BYTES, I64

MARK = "montecard_scratch"

_NAME = r'[%@](?:"[^"]*"|[-\w$.]+)'
_MARKED = re.compile(rf"\s*call void \(ptr, \.\.\.\) @{MARK}\(ptr [\w ]*({_NAME})(.*)\)")
_STEP = re.compile(
    rf"\s*({_NAME}) = (?:getelementptr [a-z ]*\[\d+ x i8\],|bitcast) ptr ({_NAME})(?:, i32 0, i32 (\d+)| to ptr)$"
)
_NUMBER = re.compile(rf"\s*(?:{_NAME} = load|store) (?:i64|double)\b[^,]*, ptr {_NAME}, align")
_BLOCK = re.compile(
    rf"\s*call void @llvm\.(memcpy|memset)\S+\(ptr [\w ]*({_NAME}), (?:ptr [\w ]*({_NAME})|i8 0), i64 (\d+), i1 false\)"
)
_LIFETIME = re.compile(r"\s*call void @llvm\.lifetime\.")


def _spans(kind: Any, start: int) -> Iterator[tuple[int, int]]:
    """Yields the byte range of a record, and then those of its fields, recursively."""
    yield start, start + kind.size
    starts = [*(kind.offset(name) for name, _ in kind.members), kind.size]
    for (_, member), (first, end) in zip(kind.members, pairwise(starts), strict=True):
        yield from _spans(member, start + first) if isinstance(member, types.Record) else [(start + first, start + end)]


@_primitive
def scratch(_: Any, layout: Any) -> Any:
    """A record on the stack, marked with the bounds of its fields so that it can be taken apart."""
    record = layout.instance_type

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(context.get_data_type(record))
            slot.align = 8
        mark = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), [BYTES], True), MARK)
        builder.call(mark, [builder.bitcast(slot, BYTES), *(I64(at) for span in _spans(record, 0) for at in span)])
        return slot

    return record(layout), build


@dataclass
class _Record:
    """A scratch record in LLVM's code, with the offsets at which it may be cut."""

    label: str
    reach: dict[int, int]  # for each field's start, the end of the largest thing that begins there
    cuts: set[int] = field(default_factory=set)

    def keep_whole(self, start: int) -> None:
        self.cuts.difference_update([cut for cut in self.cuts if start < cut < self.reach.get(start, start)])

    def pointer(self, name: str, offset: int) -> str:
        starts = sorted(self.cuts)[:-1]
        start = starts[bisect_right(starts, offset) - 1]
        return f"  {name} = getelementptr inbounds i8, ptr %{self.label}.{start}, i64 {offset - start}"

    def pieces(self) -> list[str]:
        spans = pairwise(sorted(self.cuts))
        return [f"  %{self.label}.{start} = alloca [{end - start} x i8], align 8" for start, end in spans]


def _pointers(lines: list[str]) -> dict[str, tuple[_Record, int]]:
    """Maps each LLVM name in a function that points into a scratch record to that record and the offset."""
    known: dict[str, tuple[_Record, int]] = {}
    slots = {line.partition(" = alloca ")[0].strip() for line in lines if " = alloca " in line}
    steps = [(step[1], step[2], int(step[3] or 0)) for step in map(_STEP.match, lines) if step]
    cast_from = {name: source for name, source, offset in steps if not offset}
    for mark in filter(None, map(_MARKED.match, lines)):
        bounds, slot = [int(each) for each in re.findall(r"i64 (\d+)", mark[2])], cast_from.get(mark[1], mark[1])
        if slot in slots and slot not in known:
            reach = dict(sorted(zip(bounds[::2], bounds[1::2], strict=True)))
            known[slot] = _Record(f"scratch{len(known)}", reach, set(bounds)), 0
    while found := [step for step in steps if step[1] in known and step[0] not in known]:
        known |= {name: (known[source][0], known[source][1] + offset) for name, source, offset in found}
    return known


def _in_parts(block: re.Match[str], known: dict[str, tuple[_Record, int]], label: str) -> Iterator[str]:
    """Rewrites a memcpy or a memset as one call for each piece of the split records."""
    size, sides = int(block[4]), [name for name in block.group(2, 3) if name]
    cuts = {cut - known[name][1] for name in sides if name in known for cut in known[name][0].cuts}
    for start, end in pairwise([0, *sorted(cut for cut in cuts if 0 < cut < size), size]):
        names = [f"%{label}.{start}.{side}" for side in range(len(sides))]
        for name, old in zip(names, sides, strict=True):
            whole = f"  {name} = getelementptr i8, ptr {old}, i64 {start}"
            yield known[old][0].pointer(name, known[old][1] + start) if old in known else whole
        kind, source = ("memcpy.p0.p0", f"ptr {names[1]}") if block[3] else ("memset.p0", "i8 0")
        yield f"  call void @llvm.{kind}.i64(ptr {names[0]}, {source}, i64 {end - start}, i1 false)"


def _replace_in_function(function: re.Match[str]) -> str:
    lines = function[0].split("\n")
    known = _pointers(lines)
    lines = [line for line in lines if f"@{MARK}(" not in line]
    if not known:
        return "\n".join(lines)
    named = [[name for name in re.findall(_NAME, line.partition("; preds")[0]) if name in known] for line in lines]
    for line, names in zip(lines, named, strict=True):
        if names and " = alloca " not in line and not any(f.match(line) for f in (_STEP, _NUMBER, _BLOCK, _LIFETIME)):
            for name in names:
                known[name][0].keep_whole(known[name][1])
    written: list[str] = []
    for number, (line, names) in enumerate(zip(lines, named, strict=True)):
        if not names:
            written.append(line)
        elif " = alloca " in line:
            written += [*known[names[0]][0].pieces(), known[names[0]][0].pointer(names[0], 0)]
        elif _STEP.match(line):
            written.append(known[names[0]][0].pointer(names[0], known[names[0]][1]))
        elif block := _BLOCK.match(line):
            written += _in_parts(block, known, f"scratch.line{number}")
        elif not _LIFETIME.match(line):
            written.append(line)
    return "\n".join(written)


def scalars_replaced(module: str) -> str:
    """The text of an LLVM module, with its scratch records taken apart."""
    return re.sub(r"^define .*?^}$", _replace_in_function, module, flags=re.MULTILINE | re.DOTALL)


def inlined_size(module: str) -> int:
    """The number of lines that the module's longest function would have if all its calls were inlined."""
    symbol = r'@("[^"]*"|[-\w$.]+)\('
    bodies = dict(re.findall(rf"^define [^@]*{symbol}(.*?)^}}$", module, flags=re.MULTILINE | re.DOTALL))

    @functools.cache
    def size(name: str) -> int:
        body = bodies.pop(name, "")
        return body.count("\n") + sum(times * size(each) for each, times in Counter(re.findall(symbol, body)).items())

    return max(map(size, list(bodies)))

"""`serdes inspect`."""

import json
from dataclasses import asdict

import serdes
from serdes import Condition, Inspection, ScanPlan
from serdes.cli.text_table import print_aligned
from serdes.pipeline.display import visible

_GROUPS_PRINTED = 20


def inspect(file: str, columns: list[str] | None, where: str | None, *, as_json: bool) -> int:
    found, plan = serdes.inspect(file), None
    if columns is not None or where is not None:
        condition = None if where is None else Condition.parse(where)
        plan = found.plan(columns, condition)
    if as_json:
        print(json.dumps(_as_json(found, plan), ensure_ascii=False, indent=2))
        return 0
    print(visible(f"{found.name}: {found.headline}"))
    writer = found.layout.writer.strip()
    print(visible(found.layout.splitting + (f" Written by {writer}." if writer else "")))
    for table in (_columns(found), _parts(found, plan)):
        if len(table) > 1:
            print()
            print_aligned(table)
    if plan:
        print(f"\n{visible(plan.sentence)}")
    return 0


def _as_json(found: Inspection, plan: ScanPlan | None) -> dict[str, object]:
    layout = found.layout
    facts = {key: vars(layout)[key] for key in ("format", "size", "codec", "can_split", "writer")}
    query = ("skipped", "bytes_read", "share_read")
    return {
        "name": found.name,
        **facts,
        "rows": layout.rows if layout.group_name else None,
        "columns": list(map(asdict, found.columns)),
        "groups": [{"rows": g.rows, "offset": g.offset, "size": g.size} for g in layout.groups],
        "sections": list(map(asdict, layout.sections)),
        "query": plan and {key: vars(plan)[key] for key in query},
    }


def _columns(found: Inspection) -> list[list[str]]:
    table = [["column", "type", "bytes", "min", "max", "NULLs", "encodings", "bloom filter"]]
    for column in found.columns:
        size, nulls = ("" if n is None else f"{n:,}" for n in (column.size, column.nulls))
        bounds = (
            text[:40] + "…" if len(text) > 40 else text
            for text in (column.least or "", column.most or "")
        )
        extras = (", ".join(column.encodings), "yes" if column.has_bloom_filter else "")
        table.append([visible(column.name), visible(column.type), size, *bounds, nulls, *extras])
    filled = [at for at in range(len(table[0])) if any(row[at] for row in table[1:])]
    return [[row[at] for at in filled] for row in table]


def _parts(found: Inspection, plan: ScanPlan | None) -> list[list[str]]:
    layout, skipped = found.layout, set(plan.skipped if plan else ())
    parts = [(s.offset, s.size, s.label, "", "") for s in layout.sections if s.group is None]
    for at, group in enumerate(layout.groups[:_GROUPS_PRINTED]):
        label, mark = f"{layout.group_name} {at + 1}", "skipped" if at in skipped else ""
        parts.append((group.offset, group.size, label, f"{group.rows:,}", mark))
    if rest := layout.groups[_GROUPS_PRINTED:]:
        size, rows = sum(group.size for group in rest), sum(group.rows for group in rest)
        parts.append((rest[0].offset, size, f"{len(rest):,} more", f"{rows:,}", ""))
    return [["part", "offset", "bytes", "share", "rows", ""]] + [
        [label, f"{offset:,}", f"{size:,}", f"{size / layout.size:.1%}", rows, mark]
        for offset, size, label, rows, mark in sorted(parts)
    ]

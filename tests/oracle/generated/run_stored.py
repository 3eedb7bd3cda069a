"""Compares ORC, Parquet, Avro, RCFile and SequenceFile with Hive, in both directions.

Run as `python -m tests.oracle.generated.run_stored [FIRST LAST]`.
"""

import io
import random
import sys
import warnings
from collections import Counter
from dataclasses import dataclass, field

import serdes
from serdes import Design, File, SerdesError, to_ddl
from serdes.convert.output_tables import codecs_for
from tests.oracle.client import Hive
from tests.oracle.compare import judge
from tests.oracle.generated.stored import generate


@dataclass
class Totals:
    """`tables` counts by container, kind of table and outcome."""

    tables: Counter = field(default_factory=Counter)
    agreed: Counter = field(default_factory=Counter)
    departed: Counter = field(default_factory=Counter)
    disagreements: list = field(default_factory=list)

    def add(self, hive, seed, kind, design, data):
        ddl, files = to_ddl(design), {"data": data}
        verdict = judge(ddl, files, hive.ask(ddl, files))
        self.tables[design.table.stored_as, kind, verdict.outcome] += 1
        self.agreed += verdict.agreed
        self.departed += verdict.departed
        if verdict.disagreement:
            self.disagreements.append(f"Seed {seed}, {kind}:\n{ddl}{verdict.disagreement}")


def run(hive, seeds):
    totals = Totals()
    for seed in seeds:
        pair = generate(seed)
        try:
            data = pair.file(hive)
        except ValueError:
            # Hive's own writer fails, as it does on nanoseconds outside 1678 to 2262.
            continue
        kind = "as written" if pair.table == pair.written else "mismatched"
        totals.add(hive, seed, kind, Design(pair.table), data)
        if seed % 3 == 1:
            totals.add(hive, seed, "detected", serdes.detect(File("data", data)), data)
        if seed % 3 == 2 and (ours := _converted(random.Random(seed), pair.written, data)):
            totals.add(hive, seed, "written here", *ours)
    return totals


def _converted(rng, table, data):
    to, out = rng.choice(["orc", "parquet", "avro"]), io.BytesIO()
    try:
        target = serdes.converted(Design(table), to, codec=rng.choice(codecs_for(to)))
        with warnings.catch_warnings(action="ignore"):
            rows = serdes.read(File("data", data), Design(table))
            serdes.write(rows, target, out, allow_loss=True)
    except SerdesError as error:
        if "We cannot" not in str(error):
            raise
        return None
    return target, out.getvalue()


if __name__ == "__main__":
    with Hive() as live:
        found = run(live, range(*map(int, sys.argv[1:] or [1500])))
    print(*found.disagreements, sep="\n\n")
    for key, count in sorted(found.tables.items()):
        print(f"{count:7,}", *key, sep="  ")
    print("Agreed:", {cause.name: count for cause, count in found.agreed.most_common()})
    print(f"{found.agreed.total():,} cells agree. Departures: {dict(found.departed)}")
    sys.exit(f"{len(found.disagreements)} tables disagree." if found.disagreements else 0)

"""`serdes read`."""

import json
import sys
from argparse import Namespace

import serdes
from serdes.cli.common import design_of, warn
from serdes.cli.text_table import print_rows
from serdes.pipeline.scan import Scan


def read(arguments: Namespace) -> int:
    design, columns = design_of(arguments), arguments.columns
    if arguments.format == "table":
        scan = Scan(arguments.paths, design, columns)
        failed = print_rows(scan, arguments.limit)
        for notice in scan.notices:
            warn(notice)
        return int(failed)
    reading = serdes.read(arguments.paths, design, columns=columns, limit=arguments.limit)
    sys.stdout.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in reading)
    return int(reading.failed_rows > 0)

"""`serdes read`."""

import json
import sys
from argparse import Namespace

import serdes
from serdes.cli.common import design_of, tell_skipped, warn
from serdes.cli.text_table import print_rows
from serdes.engines.hive.reader import HIVE
from serdes.pipeline.parser import RowParser
from serdes.pipeline.scan import Scan


def read(arguments: Namespace) -> int:
    design, columns = design_of(arguments), arguments.columns
    if arguments.format == "table":
        scan = Scan(arguments.paths, RowParser(HIVE, design, columns))
        failed = print_rows(scan, arguments.limit)
        for notice in (*scan.notices, *filter(None, [scan.account.lost_sentence])):
            warn(notice)
        account, cut_off = scan.account, scan.cut_off
    else:
        reading = serdes.read(arguments.paths, design, columns=columns, limit=arguments.limit)
        sys.stdout.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in reading)
        account, cut_off, failed = reading.account, reading.cut_off, reading.failed_rows > 0
    tell_skipped(account.counts, account.lines)
    return int(failed or cut_off)

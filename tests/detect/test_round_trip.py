"""Random tables, written in random dialects, come back through detection."""

import csv
import datetime
import io
import random
from decimal import Decimal

import pytest

import serdes
from serdes import File

WORDS = "bolt hinge rivet washer Zoë 東京 clamp spring gasket".split()
DAYS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]


def random_column(rng, count, style):
    """Pairs of a value, as `serdes.read` gives it, and its text."""

    def money():
        amount = Decimal(rng.randrange(-(10**7), 10**7)).scaleb(-2)
        text = f"{amount:{',' * style['groups']}f}"
        return str(amount), text.translate(str.maketrans(",.", ".,")) if style["comma"] else text

    def day():
        # A day past the 12th settles the order.
        date = datetime.date(rng.randint(1990, 2030), rng.randint(1, 12), rng.randint(13, 28))
        return date.isoformat(), date.strftime(style["day"])

    def moment():
        value, text = day()
        clock = f" {rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        return value + clock, text + clock

    def same(make):
        return lambda: ((value := make()), str(value))

    def text():
        return rng.choice([" ", " ", ", ", '" ', "; "]).join(rng.sample(WORDS, rng.randint(1, 2)))

    makers = [money, day, moment, same(text), same(lambda: f"0{rng.randrange(9999):04}")]
    makers += [same(lambda: rng.randrange(-999, 999)), same(lambda: rng.randrange(2**53, 2**62))]
    make = rng.choice([*makers, None])
    if not make:
        return [(bool(at % 2), style["flags"][at % 2]) for at in range(count)]
    is_text = make in makers[3:5]
    return [
        (None, style["null"]) if at > 3 and not is_text and rng.random() < 0.1 else make()
        for at in range(count)
    ]


@pytest.mark.parametrize("seed", range(250))
def test_values_come_back(seed):
    rng = random.Random(seed)
    style = {
        "comma": rng.random() < 0.3,
        "groups": rng.random() < 0.3,
        "day": rng.choice(DAYS),
        "flags": rng.choice([("false", "true"), ("FALSE", "TRUE"), ("no", "yes"), ("N", "Y")]),
        "null": rng.choice(["", "", "NULL", "NA", "n/a"]),
    }
    count = rng.randint(6, 40)
    columns = [[(at, str(at)) for at in range(1, count + 1)]]
    columns += [random_column(rng, count, style) for _ in range(rng.randint(1, 7))]
    out = io.StringIO()
    writer = csv.writer(
        out,
        delimiter=rng.choice(",;\t|\x01"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    if rng.random() < 0.7:
        writer.writerows([["Stock list"], []] * (rng.random() < 0.3))
        writer.writerow(f"Field {at}" for at in range(len(columns)))
    for row in zip(*columns, strict=True):
        writer.writerows([[text for _, text in row], *[[]] * (rng.random() < 0.02)])
    file = File("t.csv", ("\ufeff" * (rng.random() < 0.2) + out.getvalue()).encode())
    design = serdes.parse_ddl(serdes.to_ddl(serdes.detect(file)))
    wanted = [[value for value, _ in row] for row in zip(*columns, strict=True)]
    assert [list(row.values()) for row in serdes.read(file, design)] == wanted
    assert serdes.check(file, design).findings == ()

"""Tables and lines for the SerDes that cut with a regex."""

from serdes.formats.custom.proposed import CombinedFormatLogSerDe, CommonFormatLogSerDe
from serdes.formats.regex.contrib import ContribRegexSerDe
from serdes.formats.regex.serde import RegexSerDe
from serdes.model.types import (
    DecimalType,
    Primitive,
)
from tests.oracle.generated import values
from tests.oracle.generated.regexes import regex
from tests.oracle.generated.types import random_scalar


def typed_regex(rng):
    types = [random_scalar(rng) for _ in range(rng.randint(1, 10))]
    types = [t for t in types if t is not Primitive.BINARY or rng.random() < 0.3] or [Primitive.INT]
    group = rng.choice(["([^|]*)", "([^|]*+)", "(?:~|([^|]*))"])

    def write(rng):
        cells = [
            rng.choices([values.field(rng, type_), "~", "|"], [60, 3, 1])[0] for type_ in types
        ]
        return "|".join(cells)

    return RegexSerDe, types, {"input.regex": "\\|".join([group] * len(types))}, write


def wild_regex(rng):
    pattern, groups, write = regex(rng)
    properties = {"input.regex": pattern}
    if rng.random() < 0.2:
        properties["input.regex.case.insensitive"] = rng.choice(["true", "True", "yes"])

    def write_line(rng):
        return write(rng) if rng.random() < 0.85 else values.mutated(rng, write(rng), "abA1 é\x85")

    return RegexSerDe, [Primitive.STRING] * (groups + (rng.random() < 0.01)), properties, write_line


def contrib_regex(rng):
    _, types, properties, write = rng.choice([typed_regex, typed_regex, wild_regex])(rng)
    count = max(1, len(types) + rng.choice([0, 0, 0, -1, 2]))
    types = [Primitive.STRING] * count + [Primitive.INT] * (rng.random() < 0.02)
    if rng.random() < 0.9:
        specifiers = [
            "%"
            + rng.choice(["", f"{rng.randint(1, count)}$"])
            + rng.choice(["", "", "", "8", "-6", ".2", "-4.3"])
            + "s"
            for _ in range(count + (rng.random() < 0.05))
        ]
        properties["output.format.string"] = rng.choice(["|", " ", "%%", "é"]).join(specifiers)
    return ContribRegexSerDe, types, properties, write


def proposed_log(rng):
    serde = rng.choice([CommonFormatLogSerDe, CombinedFormatLogSerDe])
    # Where a field is missing, the exported table differs in the other types, and says so.
    number = rng.choice([Primitive.STRING, Primitive.INT, Primitive.BIGINT, DecimalType(12, 2)])
    types = [*[Primitive.STRING] * 5, number, number, Primitive.STRING, Primitive.STRING]
    types = types[: len(serde.usual_columns) - rng.choice([0, 0, 0, 1, 2, 3, 6])]

    def write(rng):
        def quoted():
            text = values.clean(rng, Primitive.STRING)
            return (
                '"' + text.replace("\\", "\\\\").replace('"', rng.choice(['\\"'] * 9 + ['"'])) + '"'
            )

        fields = [
            "10.0.0.1",
            "-",
            rng.choice(["-", "zoë"]),
            "[10/Oct/2024:13:55:36 -0700]",
            quoted(),
        ]
        fields += [rng.choice(["-", "200", values.field(rng, number)]) for _ in range(2)]
        fields += [quoted(), quoted(), quoted(), "0.25"]
        line = " ".join(
            fields[: len(serde.usual_columns) + rng.choice([0] * 6 + [-4, -2, -1, 1, 2])]
        )
        return values.mutated(rng, line, ' "[]\\') if rng.random() < 0.2 else line

    return serde, types, {}, write

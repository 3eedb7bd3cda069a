"""FLOAT and DOUBLE as Java 17 prints them, which is not always in the fewest digits."""

import math
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np

from serdes.model.types import HiveType, Primitive
from serdes.values.java_numbers import wrapped

_LOG_2 = 0.301029995663981


def format_float(value: float, type_: HiveType = Primitive.DOUBLE) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    single = type_ is Primitive.FLOAT
    text = str(np.float32(value)) if single else repr(value)
    # With few digits and no exponent, there is only one way to print a number.
    if value == 0 or (1e-3 <= abs(value) < 1e6 and len(text) <= (7 if single else 15)):
        return text
    number = _digits(abs(value), *((24, -149) if single else (53, -1074))).normalize()
    if -3 <= number.adjusted() < 7:
        digits, exponent = f"{number:f}", ""
    else:
        digits, exponent = f"{number.scaleb(-number.adjusted()):f}", f"E{number.adjusted()}"
    sign = "-" if value < 0 else ""
    return sign + (digits if "." in digits else f"{digits}.0") + exponent


def _digits(value: float, bits: int, least_power: int) -> Decimal:
    """Gives digits until they tell the value from its neighbours. `bits` is the precision."""
    mantissa, power = math.frexp(value)
    if value.is_integer() and power <= 63:
        # A whole number keeps every digit, but for those below a quarter of its spacing.
        blurred = len(str(2 ** max(power - bits - 2, 0))) - 1
        return Decimal(int(value)).quantize(Decimal(1).scaleb(blurred), ROUND_HALF_UP)
    # Half the way to a neighbour. At a power of two, Java takes the nearer one for both sides.
    margin = Fraction(2) ** (max(power - bits, least_power) - 1 - (mantissa == 0.5))
    exponent = math.floor((2 * mantissa - 1.5) * 0.289529654 + 0.176091259 + (power - 1) * _LOG_2)
    unit, width = _scale(Fraction(value), margin, exponent)
    rest, reach = (
        int(each * unit / Fraction(10) ** exponent) for each in (Fraction(value), margin)
    )
    digits, count, low, high = 0, 0, False, False
    while not (low or high):
        digit, rest = divmod(rest, unit)
        digits, count, rest, reach = digits * 10 + digit, count + 1, rest * 10, reach * 10
        if width is None:
            low, high = rest < reach, rest + reach >= 10 * unit
        elif count > 1 and wrapped(reach, width) <= 0:
            low = high = True
        else:
            # Java's sum can overflow here, and it then fails to round up.
            reach = wrapped(reach, width)
            low, high = rest < reach, wrapped(rest + reach, width) > 10 * unit
        if count == 1 and not -3 <= exponent - (not digits and not high) < 8:
            low = high = False  # Before an exponent, Java wants a second digit.
    if high and (not low or (2 * rest, digits % 2) > (10 * unit, 0)):
        digits += 1
    return Decimal(digits).scaleb(exponent - count + 1)


def _scale(value: Fraction, margin: Fraction, exponent: int) -> tuple[int, int | None]:
    """The whole number that stands for 10**exponent, and the width of Java's sums, if fixed."""
    fives_up, fives_down = max(-exponent, 0), max(exponent, 0)
    twos = (margin / Fraction(2) ** exponent).denominator
    bits = max(
        int(value * twos / Fraction(2) ** exponent).bit_length() + _bits_of_fives(fives_up),
        twos.bit_length() + _bits_of_fives(fives_down + 1),
    )
    return twos * 5**fives_down, 32 if bits < 32 else 64 if bits < 64 else None


def _bits_of_fives(count: int) -> int:
    return int(5**count - 1).bit_length()

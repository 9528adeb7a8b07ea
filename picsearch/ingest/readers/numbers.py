"""Numbers and amounts as people write them."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

# No leading zero, sign or exponent, and few enough digits to fit a bigint or a double.
PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}|-?(?=.{,19}$)(0|[1-9][0-9]*)\.[0-9]+")
CURRENCY = r"[A-Z]{0,2}[$£¥₠-₿]|kr\.?|zł|Kč|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK"
# Codes such as 007, +49 and 1e5 are no amounts. Accountants write a minus last, or as brackets.
AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>-)?(?:(?P<before>{CURRENCY}) ?)?(?P<inner>-)?"
    r"(?P<digits>(?!0[0-9])[0-9](?:[0-9.,'’ ]{0,22}[0-9])?)(?P<exponent>[eE][-+][0-9][0-9]?)?"
    rf"(?P<last>-)?(?: ?(?P<after>{CURRENCY}))?(?(open)\))"
)
THOUSANDS = re.compile(r"[ '’](?=[0-9]{3}(?![0-9]))")
MOST_DIGITS = 18
CONVENTIONS = (("en", "."), ("en_IN", "."), ("de", ","))  # India groups by hundreds above a thousand


def number_readings(cells: Collection[str]) -> dict[str, dict[str, float]]:
    """Each way to read all these cells as numbers in one currency or none, by its decimal mark."""
    amounts = {}
    for cell in cells:
        if not (amount := AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-"))):
            return {}
        amounts[cell] = amount
    currencies = {amount["before"] or amount["after"] for amount in amounts.values()} - {None}
    # Whole numbers with plain spaces may as well be phone numbers.
    is_code = not currencies and any(" " in cell for cell in cells) and not re.search("[.,]", "".join(cells))
    readings: dict[str, dict[str, float]] = {}
    for locale, mark in CONVENTIONS:
        if mark not in readings and len(currencies) <= 1 and not is_code:
            with suppress(ValueError):
                readings[mark] = {cell: _number(amount, locale) for cell, amount in amounts.items()}
    return readings


def _number(amount: re.Match[str], locale: str) -> float:
    from babel.numbers import parse_decimal

    digits = THOUSANDS.sub("", amount["digits"])
    if not re.fullmatch("[0-9.,]+", digits) or sum(map(str.isdigit, digits)) > MOST_DIGITS:
        raise ValueError(digits)
    number = parse_decimal(digits, locale, strict=True).scaleb(int((amount["exponent"] or "e0")[1:]))
    if any(amount.group("open", "sign", "inner", "last")):
        number = -number
    return int(number) if number == int(number) and abs(number) < 10**MOST_DIGITS else float(number)

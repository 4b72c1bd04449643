"""Units of measure, by the names that people say."""

import re

from agent.language.figures import figures

# Pint's name for each, then any other names. Cups, pints and gallons are the US ones.
_UNITS = """
millimeter mm; centimeter cm; meter m; kilometer km k; inch inches; foot feet ft; yard yd; mile mi
nautical_mile; light_year; furlong; fathom
milligram mg; gram g; kilogram kg kilo; ounce oz; pound lb; stone; metric_ton tonne; ton; carat
milliliter ml cc; centiliter cl; deciliter dl; liter l; teaspoon tsp; tablespoon tbsp; cup
fluid_ounce fl_oz; pint; quart; gallon; imperial_pint uk_pint; imperial_gallon uk_gallon
cubic_meter; cubic_foot cubic_feet; square_meter; square_foot square_feet; square_kilometer
square_mile; square_inch square_inches; square_yard; acre; hectare
celsius c centigrade; fahrenheit f; kelvin
millisecond; second 2nd; minute; hour; day; week; month; year; decade; century centuries
mile_per_hour miles_per_hour mph miles_an_hour; kilometer_per_hour kilometers_per_hour kph km/h
meter_per_second meters_per_2nd; knot
bit; byte; kilobyte kb; megabyte mb; gigabyte gb; terabyte tb
joule; kilojoule; kilocalorie calorie; kilowatt_hour kwh; watt; kilowatt; horsepower
pascal; bar; psi; atmosphere; degree; radian
"""
_BY_NAME = {
    name.replace("_", " "): entry.split()[0]
    for entry in re.split(r"[;\n]", _UNITS.strip())
    for name in entry.split()
}
_PLURALS = {"foot": "feet", "inch": "inches", "century": "centuries"}


def read_unit(text: str) -> str:
    """Raises ValueError if it is none."""
    words = re.sub(r"(?<=[it])re(?=s?\b)", "er", figures(text).replace(".", ""))  # "litre"
    words = re.sub(r"^(?:degrees? |° ?)(?=[cfk])|^us ", "", words)
    words = words.replace(" spoon", "spoon")
    if unit := _BY_NAME.get(words) or _BY_NAME.get(words.removesuffix("s")):
        return unit
    raise ValueError("not a unit")


def say_unit(unit: str, *, plural: bool) -> str:
    if unit in ("celsius", "fahrenheit"):
        return f"degree{'s' * plural} {unit.title()}"
    head, per, tail = unit.replace("_", " ").partition(" per ")
    if plural and head not in ("psi", "horsepower", "stone", "kelvin"):
        *before, noun = head.split()
        head = " ".join([*before, _PLURALS.get(noun, f"{noun}s")])
    return f"{head}{per}{tail}"

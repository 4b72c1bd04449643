"""Sums, read from words and worked exactly. Python parses them; it never runs them."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction

from agent.language.figures import figures

MAX_LENGTH = 300  # characters
_MAX_BITS = 2000
_DIGITS = 10  # significant ones, in a result that is not whole

_N = r"(?:-?\d+(?:\.\d+)?|\.\d+|pi|\([^()]*\))"
_PARTS = {"half": 2, "halve": 2, "quarter": 4}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bthe |[$£€?=]|\b(?:answer to|result of|value of|equals?)\b", ""),
        (r"π", "pi"),
        (r"^an? (?=[\d.]+ ?(?:%|percent))|(?<=\d) (?:dollars|euros)\b", ""),
        (rf"^how many times (?:does|will|can) ({_N}) (?:go|fit) into ({_N})$", r"\2 / \1"),
        (r"^(?:average|mean) of (.+)", lambda found: _average(found[1])),
        (r"\b(?:negative|minus) (?=\d)", "- "),
        (r"^- |(?<=[a-z(*/^+] )- ", "-"),
        (r"\b(?:an? |1 )?(half|quarter)s?\b", lambda found: f"1/{_PARTS[found[1]]}"),
        (r"\ban? (?=\d+(?:rd|th)\b)", "1 "),
        (r"\b(\d+) (\d+)(?:rd|th)s?\b(?! (?:root|power))", r"\1/\2"),
        (r"\b(\d+) (?:and )?(\d+/\d+)", r"(\1 + \2)"),
        (r"(\d+/\d+) of ", r"(\1) * "),
        (rf"({_N}) ?(?:%|percent) off ({_N})", r"(\2 * (1 - \1 / 100))"),
        (rf"({_N}) (plus|minus|\+|-) ({_N}) ?(?:%|percent)$", r"\1 * (1 \2 \3 / 100)"),
        (rf"({_N}) ?(?:%|percent) (?:of|on|tip on)", r"\1 / 100 *"),
        (rf"(?:square root (?:of )?|sqrt ?|√ ?)({_N})", r"sqrt(\1)"),
        (rf"cube root (?:of )?({_N})", r"cbrt(\1)"),
        (rf"({_N}) factorial|factorial of ({_N})", r"factorial(\1\2)"),
        (rf"(?:square of|square) ({_N})|({_N}) squared", r"\1\2 ** 2"),
        (rf"cube of ({_N})|({_N}) cubed", r"\1\2 ** 3"),
        (r"(?:raised )?to power(?: of)?|\^", "**"),
        (r"(?:raised )?to (\d+)(?:st|nd|rd|th)(?: power)?", r"** \1"),
        (rf"^(?:double|twice) ({_N})$", r"2 * \1"),
        (r"^(?:add(?: up| together)?|sum of|sum|total of) (.+?)(?: together| up)?$", "+\\1"),
        (r"^\+(.+)", lambda found: re.sub(r",? and |, | to ", " + ", found[1])),
        (r"^(?:subtract|take(?: away)?) (.+?) (?:away )?from (.+)", r"\2 - (\1)"),
        (r"^difference between (.+) and (.+)", r"abs(\1 - \2)"),
        (r"^(?:multiply|product of) (.+?) (?:by|and|with|times) (.+)", r"(\1) * (\2)"),
        (r"^(?:divide|split) (.+?) (?:by|between|among) (.+)", r"(\1) / (\2)"),
        (r"\b(?:plus|added to)\b", "+"),
        (r"\b(?:minus|less|take away|subtract)\b", "-"),
        (r"\b(?:times|multiplied (?:by|with))\b|(?<=[\d )])x(?=[\d (])|\u00d7", "*"),
        (r"\b(?:divided by|over)\b|÷", "/"),
        (r"\bmod(?:ulo)?\b", "%"),
        (r"(?<![\d.])0+(?=\d)", ""),
    )
]


class UnworkableError(Exception):
    """A well-formed sum that has no answer to give. The message says why."""


def read_expression(text: str) -> str:
    """Reads "ten percent of 250" as "10 / 100 * 250". Raises ValueError if it is no sum."""
    if len(text) > MAX_LENGTH:
        raise ValueError("too long for a sum")
    words = figures(text)
    for pattern, replacement in _REWRITES:
        words = " ".join(pattern.sub(replacement, words).split())
    # A pattern's free text runs from word to word, and so loses the outermost brackets.
    depths = [words[:end].count("(") - words[:end].count(")") for end in range(len(words) + 1)]
    words = "(" * -min(depths) + words + ")" * (depths[-1] - min(depths))
    if not re.fullmatch(rf"(?:[\d.+*/%() -]|pi|{'|'.join(_FUNCTIONS)})+", words):
        raise ValueError("not a sum")
    try:
        tree = ast.parse(words, mode="eval").body
        _work(tree)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("not a sum") from None
    except UnworkableError:
        pass
    return ast.unparse(tree)


def is_plain_number(expression: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", expression))


def evaluate(expression: str) -> Fraction:
    return _work(ast.parse(expression, mode="eval").body)


def say_number(value: Fraction, digits: int = _DIGITS) -> str:
    """Exact if that is short enough; else rounded, and said to be."""
    digits = 15 if value.denominator == 1 else max(digits, min(len(str(abs(int(value)))), 15))
    context = Context(prec=digits)
    shown = context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)
    about = "about " * (abs(Fraction(shown) - value) > abs(value) / 10**14 or abs(value) >= 10**15)
    if shown and not -7 < shown.adjusted() < 15:
        power = shown.adjusted()
        return (
            f"{about}{round(shown.scaleb(-power), 4).normalize()} times 10 to the power of {power}"
        )
    return f"{about}{shown:,f}"


def _average(listed: str) -> str:
    terms = re.split(r",? and |, ", listed)
    return f"({' + '.join(terms)}) / {len(terms)}"


def _work(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(int() | float() as number):
            return Fraction(repr(number))
        case ast.Name("pi"):
            return Fraction(math.pi)
        case ast.UnaryOp(ast.USub(), operand):
            return -_work(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _checked(_OPERATORS[type(sign)], _work(left), _work(right))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _checked(_FUNCTIONS[name], _work(argument))
    raise ValueError("not a sum")


def _checked(function: Callable[..., Fraction | float], *operands: Fraction) -> Fraction:
    try:
        result = Fraction(function(*operands))
        if max(abs(result.numerator), result.denominator).bit_length() > _MAX_BITS:
            raise OverflowError
    except ZeroDivisionError:
        raise UnworkableError("Nothing can be divided by zero.") from None
    except OverflowError:
        raise UnworkableError("That's too large a number for me.") from None
    except (ValueError, TypeError):
        raise UnworkableError("That has no answer among the real numbers.") from None
    return result


def _power(base: Fraction, exponent: Fraction) -> Fraction | float:
    if abs(exponent) > _MAX_BITS:
        raise OverflowError
    return base ** int(exponent) if exponent.denominator == 1 else math.pow(base, exponent)


def _factorial(number: Fraction) -> int:
    if number > 300:
        raise OverflowError
    return math.factorial(number.numerator if number.denominator == 1 else -1)


_OPERATORS: dict[type, Callable[..., Fraction | float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Fraction | float]] = {
    "sqrt": math.sqrt,
    "cbrt": math.cbrt,
    "abs": abs,
    "factorial": _factorial,
}

"""Closures and decorators: an arithmetic parser built from small functions."""

import functools
import operator
from collections.abc import Callable
from typing import Any

Parser = Callable[[str, int], tuple[Any, int] | None]
calls = 0


def counted(function: Callable[..., int]) -> Callable[..., int]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> int:
        global calls
        calls += 1
        return function(*args, **kwargs)
    return wrapper


def one_of(characters: str) -> Parser:
    return lambda text, at: (text[at], at + 1) if at < len(text) and text[at] in characters else None


def sequence(*parsers: Parser) -> Parser:
    def parse(text: str, at: int) -> tuple[Any, int] | None:
        values = []
        for parser in parsers:
            result = parser(text, at)
            if result is None:
                return None
            value, at = result
            values.append(value)
        return values, at
    return parse


def either(first: Parser, second: Parser) -> Parser:
    return lambda text, at: first(text, at) or second(text, at)


def many(parser: Parser) -> Parser:
    def parse(text: str, at: int) -> tuple[Any, int]:
        values = []
        while result := parser(text, at):
            value, at = result
            values.append(value)
        return values, at
    return parse


def convert(parser: Parser, function: Callable[..., Any]) -> Parser:
    def parse(text: str, at: int) -> tuple[Any, int] | None:
        result = parser(text, at)
        return result and (function(*result[0]), result[1])
    return parse


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@counted
def fold(value: int, rest: list[tuple[str, int]], modulus: int = 10007) -> int:
    for symbol, operand in rest:
        value = OPERATORS[symbol](value, operand) % modulus
    return value


digit = one_of("0123456789")
number = convert(sequence(digit, many(digit)), lambda first, rest: int(first + "".join(rest)))
group = convert(sequence(one_of("("), lambda text, at: expression(text, at), one_of(")")), lambda _, value, __: value)
factor = either(number, group)
term = convert(sequence(factor, many(sequence(one_of("*"), factor))), fold)
expression: Parser = convert(sequence(term, many(sequence(one_of("+-"), term))), fold)


def formula(depth: int, seed: int) -> str:
    if depth == 0:
        return str(seed % 1000)
    return f"({formula(depth - 1, seed * 3 + 1)}{'+-*'[seed % 3]}{formula(depth - 1, seed * 7 + 2)})"


def main() -> None:
    results = [expression(formula(6, seed), 0) for seed in range(2000)]
    print(sum(result[0] for result in results if result), calls)


main()

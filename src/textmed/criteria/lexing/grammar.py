"""Run a Lark grammar over tokens that are already typed."""

from collections.abc import Iterable, Iterator
from typing import Any

import lark
from lark.lexer import Lexer


class _Typed(Lexer):
    def __init__(self, _settings: object) -> None:
        pass

    def lex(self, symbols: Iterable[tuple[str, Any]]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(type_, value) for type_, value in symbols)


def token_parser(grammar: str, beside: str, transformer: lark.Transformer[Any, Any] | None = None) -> Any:
    """A parser whose input is (terminal name, value) pairs."""
    return lark.Lark.open(grammar, rel_to=beside, parser="lalr", lexer=_Typed, transformer=transformer)

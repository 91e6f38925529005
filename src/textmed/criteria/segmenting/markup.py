"""Undo the line ends, Markdown and HTML that registries and editors put around the words."""

import html
import re
import unicodedata

from textmed.criteria.segmenting.asides import STRUCK_OUT
from textmed.criteria.segmenting.tables import without_tables
from textmed.trials.tildes import restore_line_breaks

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*m|\x00")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_ESCAPE = re.compile(r"\\{1,3}([!-/:-@\[\]-`{-~])")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")
_STRONG = re.compile(r"(?<![\w\\*])(\*\*\*?|__)(?=[^\s*_])([^*\n]{1,400}?)(?<![\s\\])\1")
# A single star is also a footnote mark and a times sign, so it must hug letters to count as emphasis.
_EMPHASIS = re.compile(r"(?<![^\s(])([*_])(?=[^\W\d_])([^*_\n]{1,200}?)(?<![\s\\\d])\1(?![\w*])")
_HTML_BREAK = re.compile(r"<br ?/?>|</?(?:p|ul|ol)>|</li>", re.IGNORECASE)
_HTML_STYLE = re.compile(r"</?(?:b|i|u|em|strong)>", re.IGNORECASE)
_HTML_STRUCK = re.compile(r"<(s|del|strike)>\s*([^<~]{1,2000}?)\s*</\1>", re.IGNORECASE)
# The registry escapes a footnote's star, and not a bullet.
_ESCAPED_MARK = re.compile(r"[\w).]\\\*(?!\w)")
_ESCAPED_FOOTNOTE = re.compile(r"^( *)\\\* +", re.MULTILINE)
_SIGN_OF_TILDE_LINES = re.compile(r"(?i:criteria) ?:? ?~|~ *(?:[-*•] |\d\d?\. |(?i:exclusion))|~~")


def plain_lines(text: str) -> list[str]:
    """The lines of the text, with their indentation and without markup."""
    if "~" in STRUCK_OUT.sub("", text) and "\n" not in text.strip() and _SIGN_OF_TILDE_LINES.search(text):
        text = restore_line_breaks(text)
    text = _TERMINAL_CODE.sub("", text.replace("\r\r\n", "\n"))
    if "<" in text:
        text = _HTML_STYLE.sub("", _HTML_BREAK.sub("\n", text)).replace("<li>", "\n- ")
        text = _HTML_STRUCK.sub(r" ~~\2~~ ", text)
    if "~~" in text:  # Later steps see one line at a time.
        text = STRUCK_OUT.sub(lambda struck: " ".join(struck[0].split()), text)
    if _ESCAPED_MARK.search(text):
        text = _ESCAPED_FOOTNOTE.sub(r"\1\\*", text)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(r"\2", _STRONG.sub(r"\2", text))
    text = _ESCAPE.sub(r"\1", text)
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))
    lines = text.splitlines()
    if "|" in text or "\t" in text:
        lines = list(without_tables(lines))
    return [line.expandtabs(4).rstrip() for line in lines]

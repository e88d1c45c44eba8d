"""Parsing text and XML, with faults put in plain words."""

import re
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element, ParseError, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from lark import Lark, UnexpectedInput

from engine.errors import InputError
from engine.text import _, quoted

# JavaBayes writes it in capitals, which XML forbids. The text is decoded already, so it has nothing more to say.
_DECLARATION = re.compile(r"\A<\?xml\s[^>\n]*>", re.IGNORECASE)


def parse_text(grammar: str, text: str, comment: str) -> list[Any]:
    """The top-level blocks of a text. `comment` is a pattern, and comments may stand inside any token but a string."""
    keep_or_drop = re.compile(rf'("(?:[^"\\]|\\.)*+"?)|{comment}', re.DOTALL)
    bare = keep_or_drop.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    try:
        return _parser(grammar).parse(bare).children
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise InputError(_("It ends too early, so it may have been cut off.")) from None
        found = bare[error.pos_in_stream or 0 :][:40].partition("\n")[0].strip()
        raise InputError(
            _("Line {line} is not understood, at {found}.", line=error.line, found=quoted(found))
        ) from None


def parse_xml(text: str) -> Element:
    try:
        root: Element = fromstring(_DECLARATION.sub("", text.lstrip()))
    except DefusedXmlException:
        raise InputError(
            _("It defines XML entities, which a network has no use for and are not safe to read.")
        ) from None
    except ParseError as error:
        line, column = error.position
        raise InputError(
            _("It is not well-formed XML, near line {line}, character {character}.", line=line, character=column + 1)
        ) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def xml_text(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    child = Element(tag, attributes)
    child.text = text
    parent.append(child)
    return child


def texts(element: Element, tag: str) -> list[str]:
    return [(child.text or "").strip() for child in element.findall(tag)]


@cache
def _parser(grammar: str) -> Lark:
    return Lark(grammar, parser="lalr")

"""A part's RE2 pattern, rewritten so that another engine finds the same text.

Other engines know more digits and letters than RE2 does, so each class and each letter's case is spelled out.
PostgreSQL also takes the longest of several matches, where RE2 takes the first. So for it, each choice gets a
look-ahead that rules out all but RE2's, which leaves one match to take.
"""

import re
from dataclasses import dataclass, replace
from typing import TypeAlias

_WORD = "0-9A-Za-z_"
_CLASSES = {"d": "0-9", "w": _WORD, "s": r"\t\n\f\r "}
_EDGE = f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))"
_TOKEN = re.compile(r"\((?:\?:|\?P<\w+>|\?)?|\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.", re.S)
_MEMBER = re.compile(r"(\\.|.)(?:-(\\.|.))?", re.S)
_COUNTS = re.compile(r"([*+?]|\{(\d+)(,?)(\d*)\})(\??)")
_MOST_CHOICES = 12  # in a count such as {2,5}, each of which is written out


class UnsupportedPattern(Exception):
    """The pattern has something that isn't sure to mean the same in another engine."""


@dataclass(frozen=True)
class _Group:
    branches: "list[list[_Piece]]"
    captures: bool = False


@dataclass(frozen=True)
class _Repeat:
    piece: "_Piece"
    least: int
    most: int | None
    is_lazy: bool


_Piece: TypeAlias = str | _Group | _Repeat  # a text matches one character, or a place between two
_PLACES = ("^", "$", _EDGE)


def for_backtracking(pattern: str) -> str:
    """For PCRE, ICU and Java, which choose among matches as RE2 does."""
    return _spelled([_Parser(pattern).group()], captures=True)


def with_one_match(pattern: str) -> str:
    """For PostgreSQL."""
    return _decided([_Parser(pattern).group()], "")


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._ignores_case = pattern.startswith("(?i)")
        self._tokens = iter(_TOKEN.findall(pattern.removeprefix("(?i)")))

    def group(self, captures: bool = False) -> _Group:
        """All up to the closing bracket, or the end."""
        branches: list[list[_Piece]] = [[]]
        while (token := next(self._tokens, ")")) != ")":
            pieces = branches[-1]
            if token == "|":
                branches.append([])
            elif counts := _COUNTS.fullmatch(token):
                pieces.append(_repeat(pieces.pop(), counts))
            else:
                pieces.append(self._piece(token))
        return _Group(branches, captures)

    def _piece(self, token: str) -> _Piece:
        if token == "(?" or "[:" in token[1:]:
            raise UnsupportedPattern
        if token.startswith("("):
            return self.group(captures=token != "(?:")
        if known := {".": r"[^\n]", "^": "^", "$": "$", r"\b": _EDGE}.get(token):
            return known
        if token in (r"\D", r"\W", r"\S"):
            return f"[^{_CLASSES[token[1].lower()]}]"
        if token.startswith("["):
            negation = "^" if token.startswith("[^") else ""
            members = _MEMBER.findall(token[1 + len(negation) : -1])
            return f"[{negation}{''.join(self._member(*member) for member in members)}]"
        member = self._member(token, "")
        return member if len(member.removeprefix("\\")) == 1 else f"[{member}]"

    def _member(self, first: str, last: str) -> str:
        """One character, range or class, as it stands between square brackets."""
        if first[1:] in _CLASSES and not last:
            return _CLASSES[first[1:]]
        low, high = _character(first), _character(last or first)
        written = _escaped(low) + (f"-{_escaped(high)}" if last else "")
        if not self._ignores_case:
            return written
        letters = {chr(code) for code in range(ord(low), ord(high) + 1)}
        twins = {
            twin for each in letters for twin in (each.lower(), each.upper()) if twin.casefold() == each.casefold()
        }
        twins |= set("Σσς") if "Σ" in twins else set()
        return written + "".join(sorted(twin for twin in twins - letters if len(twin) == 1))


def _character(token: str) -> str:
    if token[1:].isalnum():
        if token[1] not in "tnr":
            raise UnsupportedPattern
        return {"t": "\t", "n": "\n", "r": "\r"}[token[1]]
    return token[-1]


def _escaped(character: str) -> str:
    return f"\\{character}" if character in r"\.^$|?*+()[]{}-&" else character


def _repeat(piece: _Piece, counts: re.Match[str]) -> _Repeat:
    sign, least, comma, most, lazy = counts.groups()
    if least:
        repeat = _Repeat(piece, int(least), int(most) if most else None if comma else int(least), bool(lazy))
    else:
        repeat = _Repeat(piece, int(sign == "+"), 1 if sign == "?" else None, bool(lazy))
    # Engines differ on a loop that may match nothing, and on which turn of a loop a group keeps.
    is_captured = _spelled([piece], captures=True) != _spelled([piece])
    if _may_be_empty(piece) or (is_captured and repeat.most != 1):
        raise UnsupportedPattern
    return repeat


def _may_be_empty(piece: _Piece) -> bool:
    if isinstance(piece, _Group):
        return any(all(map(_may_be_empty, branch)) for branch in piece.branches)
    return piece.least == 0 if isinstance(piece, _Repeat) else piece in _PLACES


def _spelled(pieces: list[_Piece], captures: bool = False) -> str:
    """The pieces as they are."""

    def spell(piece: _Piece) -> str:
        if isinstance(piece, _Group):
            opening = "(" if captures and piece.captures else "(?:"
            return opening + "|".join(_spelled(branch, captures) for branch in piece.branches) + ")"
        if isinstance(piece, _Repeat):
            counts = f"{{{piece.least},{'' if piece.most is None else piece.most}}}"
            counts = {"{0,}": "*", "{1,}": "+", "{0,1}": "?"}.get(counts, counts)
            return spell(piece.piece) + counts + "?" * piece.is_lazy
        return piece

    return "".join(map(spell, pieces))


def _decided(pieces: list[_Piece], rest: str) -> str:
    """The pieces with only the choices that RE2 would make, given the pattern that must match after them."""
    return "".join(_decided_piece(piece, _spelled(pieces[at + 1 :]) + rest) for at, piece in enumerate(pieces))


def _decided_piece(piece: _Piece, rest: str) -> str:
    if isinstance(piece, str):
        return piece
    if isinstance(piece, _Group):
        branches = (
            "".join(f"(?!{_spelled(earlier)}{rest})" for earlier in piece.branches[:at]) + _decided(branch, rest)
            for at, branch in enumerate(piece.branches)
        )
        return ("(" if piece.captures else "(?:") + "|".join(branches) + ")"
    body = piece.piece
    if piece.least == piece.most and isinstance(body, str):
        return f"{body}{{{piece.least}}}"
    if (piece.most or piece.least) > _MOST_CHOICES:
        raise UnsupportedPattern
    if piece.most == 0:
        return ""
    fewer = replace(piece, least=max(piece.least - 1, 0), most=piece.most and piece.most - 1)
    if piece.least:
        return _decided([body, fewer], rest)
    more = _spelled([body, fewer]) + rest
    may_go_on, may_stop = (f"(?!{rest})", "") if piece.is_lazy else ("", f"(?!{more})")
    if piece.most is None:
        return f"(?:{may_go_on}{_decided([body], _spelled([fewer]) + rest)})*{may_stop}"
    return f"(?:{may_go_on}{_decided([body, fewer], rest)}|{may_stop})"

"""Reads a class list, as any spreadsheet saves it in CSV."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from euchre_ladder.accounts import Invitee, student_key
from euchre_server.errors import UserError
from euchre_server.typed_files import decode

MOST_BYTES = 16 * 1024 * 1024
MOST_STUDENTS = 20_000
ID_HEADING, PSEUDONYM_HEADING, CODE_HEADING = "student_id", "pseudonym", "invitation"

_LONGEST_ID = 254
_TITLE_ROWS = 30
_PROBLEMS_SHOWN = 10
# As `_plain` spells them, the likeliest first: a gradebook often has an "ID" of its own too.
_ID_HEADINGS = (
    r"(student|candidate|matric(ulation)?|enroll?ment|reg(istration)?|roll|university|campus)"
    r"(id|number|num|no|nr|code|idnumber|idno)|sisuserid|orgdefinedid|sid|matrikel(nummer|nr)"
    r"|studentnummer|matricul[ae]|n(umero|o)?d?etudiant",
    r"idnumber|idno",
    r"id|identifier",
    r"(user|net|login|sislogin|u)id|username|login",
    r"(student)?e?mail(address)?",
)
_WORD = re.compile(r"\w").search
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class ClassList(NamedTuple):
    id_heading: str
    students: list[Invitee]


def read_class_list(path: Path, id_column: str | None = None) -> ClassList:
    """Raises a UserError that names the rows at fault, numbered as a spreadsheet shows them."""
    text, separators = _text(path), ",;\t|"
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        text, separators = text[declared.end() :], declared[1]
    patterns = _ID_HEADINGS if id_column is None else (re.escape(_plain(id_column)),)
    separator, top, columns = _find_headings(path, text, separators, patterns, id_column)
    rows: list[list[str]] = []
    try:
        for row in _reader(text, separator):
            rows.append([cell.strip() for cell in row])
    except csv.Error:
        raise UserError(
            f"{path}: row {len(rows) + 1} has a quotation mark that is never closed."
        ) from None
    headings = rows[top]
    if id_column is not None:
        columns = [n for n in columns if headings[n] == id_column][:1] or columns
    if len(columns) > 1:
        choices = " or ".join(repr(headings[n]) for n in columns)
        raise UserError(f"{path}: the id could be {choices}. Choose with --id-column HEADING.")
    body = {
        number: row
        for number, row in enumerate(rows[top + 1 :], top + 2)
        if any(row) and row != headings
    }
    if not 1 <= len(body) <= MOST_STUDENTS:
        raise UserError(
            f"{path} has {len(body):,} students under its headings: list 1 to {MOST_STUDENTS:,}."
        )
    column = columns[0]
    if not any(row[column] for row in body.values() if column < len(row)):
        raise UserError(
            f"{path}: the column {headings[column]!r} is empty. "
            "Name the one that holds the ids with --id-column HEADING."
        )
    return ClassList(headings[column], _students(path, headings, column, body))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(_WORKBOOKS):
        raise UserError(
            f"{path} is a workbook, not CSV. In the spreadsheet, use Save As and choose CSV."
        )
    if len(data) > MOST_BYTES:
        raise UserError(f"{path} is larger than the limit of {MOST_BYTES >> 20} MB.")
    text = decode(data).removesuffix("\x1a")
    if "\0" in text:
        raise UserError(f"{path} is not text. In the spreadsheet, save it as CSV UTF-8.")
    if not text.strip():
        raise UserError(f"{path} is empty.")
    return unicodedata.normalize("NFC", text)


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    # The last row is a mark: an open quotation swallows it, and nothing else does.
    lines = io.StringIO(f"{text}\n\ufffe")
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if row == ["\ufffe"]:
            return
        if row and row[-1].endswith("\ufffe"):
            raise csv.Error
        yield row


def _find_headings(
    path: Path, text: str, separators: str, patterns: tuple[str, ...], id_column: str | None
) -> tuple[str, int, list[int]]:
    """The separator, the row of headings, which may be under a title, and the id's columns."""
    found = []
    widest: list[str] = []
    for separator in separators:
        with suppress(csv.Error):
            for top, row in enumerate(islice(_reader(text, separator), _TITLE_ROWS)):
                filled = [cell for cell in row if cell.strip()]
                widest = max(widest, filled, key=len)
                for pattern in patterns:
                    if ids := [n for n, c in enumerate(row) if re.fullmatch(pattern, _plain(c))]:
                        found.append((len(filled), len(row), -top, separator, ids))
                        break
    if not found:
        wanted = "for the student id" if id_column is None else repr(id_column)
        raise UserError(
            f"{path} has no heading {wanted} among {', '.join(widest)[:300]!r}. "
            "Give the list a row of headings, and name the id's with --id-column HEADING."
        )
    *_, above, separator, ids = max(found, key=lambda each: each[:3])
    return separator, -above, ids


def _students(
    path: Path, headings: list[str], column: int, body: dict[int, list[str]]
) -> list[Invitee]:
    others = _other_columns(headings, column, list(body.values()))
    students, problems = [], []
    rows_of = defaultdict(list)
    for number, row in body.items():
        cells = row + [""] * (len(headings) - len(row))
        student_id = _bare(cells[column])
        if any(row[len(headings) :]):
            problems.append(f"row {number} has more cells than there are headings")
        elif not student_id:
            problems.append(f"row {number} has no {headings[column]}")
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", student_id, re.IGNORECASE):
            problems.append(f"row {number} has the rounded id {student_id} (format ids as text)")
        elif len(student_id) > _LONGEST_ID or not (student_id.isprintable() and _WORD(student_id)):
            problems.append(f"row {number} has {student_id[:40]!r}, which cannot be an id")
        else:
            rows_of[student_key(student_id)].append((number, student_id))
            students.append(Invitee(student_id, {name: cells[n] for name, n in others.items()}))
    for same in rows_of.values():
        if len(same) > 1:
            numbers = " and ".join(str(number) for number, _ in same[:_PROBLEMS_SHOWN])
            problems.append(f"rows {numbers} have the same id, {same[0][1]}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        shown = "; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        raise UserError(f"{path}: {shown}. Nobody was invited.")
    return students


def _other_columns(headings: list[str], column: int, rows: list[list[str]]) -> dict[str, int]:
    """By distinct names. A file of invitations is a class list too, whose codes are not kept."""
    others: dict[str, int] = {}
    for n, heading in enumerate(headings):
        blank = not heading and not any(row[n] for row in rows if n < len(row))
        if n == column or blank or heading.lower() in (PSEUDONYM_HEADING, CODE_HEADING):
            continue
        name = " ".join(heading.split()) or "column"
        while name in (*others, ID_HEADING, "column"):
            name = f"{name} {n + 1}"
        others[name] = n
    return others


def _bare(cell: str) -> str:
    """An id without what spreadsheets put around one to keep it text, or to make it a number."""
    cell = "".join(c for c in cell if unicodedata.category(c) != "Cf").replace("\xa0", " ").strip()
    wrapped = re.fullmatch(r'="(.*)"|\'(.*)|(\d+)[.,]00?', cell)
    return "".join(wrapped.groups("")).strip() if wrapped else cell


def _plain(heading: str) -> str:
    spelt = unicodedata.normalize("NFKD", heading).casefold().strip()
    return "".join(filter(str.isalnum, re.sub(r"(?<=.)#$", "no", spelt))) or spelt

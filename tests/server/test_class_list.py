import pytest

from euchre_ladder.accounts import Invitee
from euchre_server.class_list import read_class_list
from euchre_server.errors import UserError

PLAIN = 'Name,Student ID\n"Müller, Zoë",00123\nAl,s45\n'
STUDENTS = [Invitee("00123", {"Name": "Müller, Zoë"}), Invitee("s45", {"Name": "Al"})]


@pytest.fixture
def read(tmp_path):
    def read(content, id_column=None):
        path = tmp_path / "class.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_class_list(path, id_column).students

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\n"),
        "Name;Student No.\nMüller, Zoë;00123\nAl;s45",
        "Name\tMatrikelnummer\nMüller, Zoë\t00123\nAl\ts45\n",
        "sep=:\nName:id\nMüller, Zoë:00123\nAl:s45\n",
        f"Games 101,\n\n{PLAIN},\n\n",
        PLAIN.replace("00123", "'00123"),
        PLAIN.replace("00123", '"=""00123"""'),
        'Name, Student #\n"Müller, Zoë", 00123\xa0\nAl, s45\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == STUDENTS


def test_cells_keep_their_line_breaks_and_columns_their_own_names(read):
    assert read('id,Note,Note,\n1,"a\nb",c,d\n') == [
        Invitee("1", {"Note": "a\nb", "Note 3": "c", "column 4": "d"})
    ]


def test_the_likeliest_heading_is_the_id_unless_another_is_chosen(read):
    gradebook = "ID,SIS User ID,Email,Tag\n1,2,a@example.edu,4\n"
    assert read(gradebook)[0].student_id == "2"
    assert read(gradebook, "tag")[0].student_id == "4"


def test_the_codes_in_a_file_of_invitations_are_not_taken_for_particulars(read):
    assert read("student_id,pseudonym,invitation\n1,a,b\n") == [Invitee("1", {})]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('id,n\n7,"a\nb"\n\n,c\n007,d\n', "row 4 has no id; rows 2 and 5 have the same id, 7"),
        ("n,id\nNg, Al,1\n", "row 2 has more cells"),
        ("id\n1.23457E+11\n", "row 2 has the rounded id"),
        ('id,n\n1,a\n2,"b\n3,c\n', "row 3 has a quotation mark"),
        ("Name,Group\nAl,1\n", "among 'Name, Group'.*--id-column"),
        ("Student ID,Student number\n1,2\n", "could be 'Student ID' or 'Student number'"),
        ("id\n1\n---\n", "row 3 has '---', which cannot be an id"),
        ("id\n", "has 0 students"),
        ("", "is empty"),
        (b"PK\x03\x04\x14\x00", "is a workbook, not CSV"),
    ],
)
def test_a_faulty_list_is_refused_by_its_cause(read, content, words):
    with pytest.raises(UserError, match=words):
        read(content)


def test_an_empty_column_of_ids_points_to_the_flag_that_chooses_another(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("Name,ID number,Email address\nAnn,,ann@example.org\nBob\n", "utf-8")
    with pytest.raises(UserError, match=r"'ID number' is empty.*--id-column"):
        read_class_list(path)

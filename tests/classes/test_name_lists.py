import pytest

from cdp.classes.name_lists import read_names
from cdp.refusal import Refusal

BOTH = ["Ada Quill", "Bram Tolley"]


@pytest.mark.parametrize(
    "pasted",
    [
        "Ada Quill\nBram Tolley",
        "\ufeff Ada\u00a0 Quill \r\n\r\nBram Tolley\t\r\n",
        "1. Ada Quill\n2) Bram Tolley",
        "1 Ada Quill\n2.Bram Tolley",
        "• Ada Quill\n- Bram Tolley",
        "1.\tAda Quill\n2.\tBram Tolley",
        "Quill, Ada\nTolley,Bram",
        "1. Quill, Ada\n2. Tolley, Bram",
        '"Quill, Ada"\n"Tolley, Bram"',
        "Ada Quill, Bram Tolley",
        "Ada Quill; Bram Tolley;",
        "Ada Quill,\nBram Tolley,",
        "1,Ada Quill\n2,Bram Tolley",
        "Ada\tQuill\nBram\tTolley",
        "Ada;Quill\nBram;Tolley",
        "1\tQuill, Ada\tF\t03/04/2013\n2\tTolley, Bram\tM\t05/06/2013",
        "Name\nQuill, Ada\nTolley, Bram",
        "Surname, Forename\nQuill, Ada\nTolley, Bram",
        "Class 9B\nLast name\tFirst name\tNotes\nQuill\tAda\tSits at the front\nTolley\tBram",
        "Apellidos;Nombre\nQuill;Ada\nTolley;Bram",
        'Student,Section\n    Points Possible,\n"Quill, Ada",9B\n"Tolley, Bram",9B',
        "Ada Quill <ada@example.org>; Bram Tolley <bram@example.org>",
    ],
)
def test_a_list_is_read_however_it_was_pasted(pasted):
    assert [pupil.name for pupil in read_names(pasted)] == BOTH


@pytest.mark.parametrize(
    ("pasted", "names"),
    [
        ("Ada, Bram, Cleo", ["Ada", "Bram", "Cleo"]),
        ("Ada, Bram, Cleo\nDov, Esme", ["Ada", "Bram", "Cleo", "Dov", "Esme"]),
        ("Quill, Ada", ["Ada Quill"]),
        ("de la Cruz, María José\nO'Neil, Jo", ["María José de la Cruz", "Jo O'Neil"]),
        ("Table 1\nTable 2\n1042\n7B", ["Table 1", "Table 2", "1042", "7B"]),
        ("Ada\tMaths\nBram\tMaths\nCleo\tMaths\nDov\tMaths", ["Ada", "Bram", "Cleo", "Dov"]),
        ("李明\nSam\nSam", ["李明", "Sam", "Sam"]),
    ],
)
def test_nicknames_and_unusual_names_are_kept(pasted, names):
    assert [pupil.name for pupil in read_names(pasted)] == names


@pytest.mark.parametrize(
    ("pasted", "reference"),
    [
        ("Ada Quill\tada@example.org", "ada@example.org"),
        ("Ada,Quill,ada@example.org", "ada@example.org"),
        ("Ada Quill (ada@example.org)", "ada@example.org"),
        ("S20417\tAda Quill\t03/04/2013", "S20417"),
        ("First name,Surname,ID number,Email address\nAda,Quill,,ada@example.org", "ada@example.org"),
        ("Student ID\tStudent name\n17\tAda Quill", "17"),
    ],
)
def test_the_schools_id_is_kept_beside_the_name(pasted, reference):
    assert read_names(pasted) == [("Ada Quill", reference)]


@pytest.mark.parametrize(
    ("pasted", "code"),
    [
        ("Name\n", "no_names"),
        (" \n,,\n", "no_names"),
        ("Ada\n" + "x" * 101, "too_long"),
        ("A\n" * 999, "too_many"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(pasted, code):
    with pytest.raises(Refusal) as refused:
        read_names(pasted)
    assert refused.value.code == code

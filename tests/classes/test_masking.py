import pytest

from cdp.classes.masking import mask, unmask, without_name

NAMES = [
    "Ada Quill",
    "Max Price",
    "Sam Tolley",
    "Will O'Brien",
    "José de la Cruz",
    "Li Tan",
    "Abe Son",
    "Luz Cuadrado",
    "Pupil 7",
    "Sam (2)",
]
PROBLEM = "Sam has 39 credits. How many rides can Sam take?"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("I'm Ada Quill and I got 7", "I'm [name A] and I got 7"),
        ("ada's way is like QUILL, ada", "[name A]'s way is like [name B]"),
        ("jose and Jose\u0301 de la Cruz", "[name A] and [name B]"),
        ("Ada, then Ada again", "[name A], then [name A] again"),
        ("obrien or Will O’Brien", "[name A] or [name B]"),
        ("max said it was 7", "[name A] said it was 7"),
        ("I worked with Will on it", "I worked with [name A] on it"),
        ("Max Price got 8", "[name A] got 8"),
        ("my name is sam", "my name is [name A]"),
        ("Sam Tolley thinks Sam has 7", "[name A] thinks Sam has 7"),
        ("le pregunté a Luz", "le pregunté a [name A]"),
        ("ABE HELPED", "[name A] HELPED"),
        ("me llamo Li", "me llamo [name A]"),
    ],
)
def test_a_name_is_masked_and_can_be_read_again(typed, stored):
    typed_names = []
    assert mask(typed, NAMES, PROBLEM, typed_names) == stored
    assert unmask(stored, typed_names) == typed


@pytest.mark.parametrize(
    "typed",
    [
        "Sam said he has 39, so sam's rides are 7",
        "the max price is 35, so 7 is the Max. Max rides = 7",
        "I will divide. Will it fit? I WILL TRY",
        r"tan 45 = 1, \tan x, and line LI",
        "el precio de la vuelta",
        "Son siete, porque son 35 y x al cuadrado",
        r"angle ABE, \(\triangle ABE\), ∠ABE, so ABE = 40",
        "a pupil has 7",
        "Canada is not adamant",
    ],
)
def test_the_problems_names_and_ordinary_words_stay(typed):
    assert mask(typed, NAMES, PROBLEM, []) == typed


def test_an_erased_name_stays_masked():
    typed_names = []
    stored = mask("Ada and Tolley", NAMES, PROBLEM, typed_names)
    assert unmask(stored, without_name(typed_names, "Ada Quill")) == "[name A] and Tolley"

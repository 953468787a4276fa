"""The codes on pupils' slips: ten characters, none of which looks like another."""

import secrets
import unicodedata

# With no vowels, a code spells no word.
ALPHABET = "0123456789CDFHJKMNPQRTVWXY"
LENGTH = 10
HALF = LENGTH // 2
_LOOK_ALIKES = str.maketrans("OILZSGBU", "0112568V")


def new_code() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))


def as_printed(code: str) -> str:
    return f"{code[:HALF]}-{code[HALF:]}"


def read_code(typed: str) -> str:
    """The code that was meant, whatever its case, spaces, dashes, accents and look-alike characters."""
    plain = unicodedata.normalize("NFKD", typed).upper().translate(_LOOK_ALIKES)
    return "".join(character for character in plain if character in ALPHABET)

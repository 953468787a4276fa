"""The one way in which an action says no."""


class Refusal(Exception):
    """The message is a sentence for the user, and the code names the cause for programs and tests."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code

"""The one way in which an action says no."""


class Refusal(Exception):
    """The message is a sentence for the user, and the code names the cause for programs and tests."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class StaleEdit(Refusal):
    """Someone else saved first. A page with typed text catches it apart, to show both texts."""

    def __init__(self) -> None:
        super().__init__("This was changed while you were editing, so nothing was saved.", "stale_edit")

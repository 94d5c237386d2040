"""The errors that reach a user: each names its cause and the next step."""


class LearningsError(Exception):
    """A refusal, or work that could not be done. `code` is stable, for programs."""

    exit_code = 1

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class BadInput(LearningsError):
    """Bad usage, or nothing readable."""

    exit_code = 2

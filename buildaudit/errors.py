"""The one error that buildaudit raises for a job that cannot be done."""


class BuildauditError(Exception):
    """A cause that the user can act on, with a hint at how."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message

"""The one error that users are meant to see."""


class InputError(Exception):
    """Input that cannot be used. The message names the file, the place and the cause."""

    def __init__(self, cause: str, source: object = None, place: str | None = None) -> None:
        where = ", ".join(str(part) for part in (source, place) if part)
        super().__init__(f"{where}: {cause}" if where else cause)
        self.cause = cause

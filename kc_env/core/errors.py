"""The errors that bad input raises. Each message is one line and names the cause."""


class KingsCornerError(ValueError):
    """The base of every error that this project raises for bad input."""


class OptionError(KingsCornerError):
    """An argument is not one of its valid values."""


class NotationError(KingsCornerError):
    """Text cannot be read as a card, a deck, a place or a move."""


class IllegalMoveError(KingsCornerError):
    """A move or an action is well formed, but the rules refuse it here."""


class FormatError(KingsCornerError):
    """A file cannot be read or written, or does not hold what it should."""


class NewerFormatError(FormatError):
    """A file has a later version of its format than this release reads. It is not damaged."""


class UnreadableFileError(FormatError):
    """The system does not let a file be read, so nothing is known of what it holds."""


class AgentError(KingsCornerError):
    """An agent cannot be loaded, raised an error, or chose an illegal move."""


def brief(value: object, limit: int = 60) -> str:
    """A value quoted for a message: on one line, and cut short if it is long."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"  # repr() refuses the very longest
    text = " ".join(repr(value).split())
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def one_line(error: BaseException) -> str:
    """An exception from other code, as one line to put at the end of a message."""
    text = " ".join(str(error).split())[:300]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def printable(text: str) -> str:
    """Text with its control characters escaped, so that a name cannot control a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)

"""What reading a spec may cost. A spec past one of these limits is refused, with the limit's name."""

from buildaudit.errors import BuildauditError
from buildaudit.model.spec import MAX_SPEC_BYTES
from buildaudit.model.units import size

MAX_LINES = 100_000
MAX_NESTING = 64
MAX_BUILD_REQUIRES = 5_000
MAX_REQUIRES = 50_000
MAX_VALUE_LENGTH = 10_000
"""Of one dependency, and of a package's name, version or release."""
NUMBER_BITS = 32
RESULT_BITS = 48
"""Enough for sizes and dates, which specs compute although rpm wraps them around."""
LITERAL_BITS = 64

# A step is the work of copying one character.
STEPS_PER_LINE = 8_000_000
STEPS_PER_SPEC = 30_000_000
STEPS_PER_CHARACTER = 10
"""What each character of a spec adds to its allowance."""

TOO_DEEP = f"a macro calls itself, or macros and brackets nest more than {MAX_NESTING} deep, the limit"


class LimitError(Exception):
    """Its argument names the limit. The walk adds the place."""


class Budget:
    """The work and the depth of one evaluation. `with budget:` goes one level deeper."""

    def __init__(self) -> None:
        self.work_done = 0
        self._allowed = STEPS_PER_SPEC
        self._left_for_line = STEPS_PER_LINE
        self._depth = 0

    def allow_for(self, text: str) -> None:
        self._allowed += STEPS_PER_CHARACTER * len(text)

    def start_line(self) -> None:
        self._left_for_line = STEPS_PER_LINE

    def spend(self, steps: int) -> None:
        self.work_done += steps
        self._left_for_line -= steps
        if self.work_done > self._allowed or self._left_for_line < 0:
            steps, scope = (
                (STEPS_PER_LINE, "a line") if self._left_for_line < 0 else (self._allowed, "the spec")
            )
            raise LimitError(
                f"text or macros grow or repeat past the limit of work for {scope}, {steps:,} steps"
            )

    def __enter__(self) -> None:
        if self._depth == MAX_NESTING:
            raise LimitError(TOO_DEEP)
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


def short_enough(value: str, what: str) -> str:
    if len(value) > MAX_VALUE_LENGTH:
        raise LimitError(f"{what} is longer than the limit of {MAX_VALUE_LENGTH:,} characters")
    return value


def check_text(name: str, text: str) -> None:
    """Refuses what is too large to be a spec, or is not text as rpm reads it."""
    if len(text) > MAX_SPEC_BYTES:
        raise BuildauditError(f"{name} is larger than the limit of {size(MAX_SPEC_BYTES)} for a spec")
    if text.count("\n") > MAX_LINES:
        raise BuildauditError(f"{name} is longer than the limit of {MAX_LINES:,} lines for a spec")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BuildauditError(
            f"{name} is binary or UTF-16: line {line} has a NUL byte", "A spec is text: save it as UTF-8."
        )
    if "\r" in text and "\n" not in text.rstrip():
        raise BuildauditError(f"{name} has only carriage returns as line ends", "Save it with LF or CRLF.")

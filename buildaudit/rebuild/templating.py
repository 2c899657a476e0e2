"""Fills the kit's templates. In a script or a mock config, every value is quoted for that language."""

import functools
from collections.abc import Callable
from pathlib import Path


@functools.cache
def template(name: str) -> Callable[..., str]:
    import jinja2

    # Jinja's own delimiters mean something to bash, as in `${#list[@]}`, and to mock.
    environment = jinja2.Environment(
        *("<%", "%>", "<{", "}>", "<#", "#>"),
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        finalize={".sh": _for_shell, ".cfg": _for_python}.get(Path(name).suffix),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{name}.in").render


def _for_shell(value: object) -> str:
    """Always in quotes, which tells shellcheck that a word such as `make` is no forgotten command."""
    if isinstance(value, list | tuple):
        return f"({' '.join(map(_for_shell, value))})"
    return "'" + ("" if value is None else str(value)).replace("'", "'\"'\"'") + "'"


def _for_python(value: object) -> str:
    """No string spans lines, where mock would look for `include(`."""
    if value and isinstance(value, list):
        return "[\n" + "".join(f"    {each!r},\n" for each in value) + "]"
    return repr(value)

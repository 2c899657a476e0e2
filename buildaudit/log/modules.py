"""What dnf was told about module streams: by a service's task, by a mock config, or in mock's commands."""

from collections.abc import Iterable, Mapping

from buildaudit.knowledge.builders.literals import text_of, texts_of
from buildaudit.log.commands import is_bootstrap
from buildaudit.log.events import Event, of_kind
from buildaudit.model.task import ModuleCommand


def modules_in_task(task: Mapping[object, object]) -> tuple[ModuleCommand, ...]:
    """COPR prints them as `'modules': {'toggle': [{'enable': 'nodejs:18'}]}`."""
    modules = task.get("modules")
    toggles = _items(modules.get("toggle") if isinstance(modules, dict) else None)
    return _commands(pair for toggle in toggles if isinstance(toggle, dict) for pair in toggle.items())


def modules_in_config(options: Mapping[str, object]) -> tuple[ModuleCommand, ...]:
    """In the order in which mock runs them."""
    first = [
        (action, " ".join(texts_of(options.get(f"module_{action}")))) for action in ("enable", "install")
    ]
    return _commands([*first, *_items(options.get("module_setup_commands"))])


def modules_in_events(events: list[Event]) -> tuple[ModuleCommand, ...]:
    ran = (event["module"] for event in of_kind(events, "installer") if not is_bootstrap(event["root"]))
    # mock repeats a command that failed, and two of its logs can show the same one.
    return _commands(words.split(maxsplit=1) for words in dict.fromkeys(ran))


def _commands(pairs: Iterable[object]) -> tuple[ModuleCommand, ...]:
    texts = ([text_of(part) or "" for part in _items(pair)] for pair in pairs)
    return tuple(
        ModuleCommand(pair[0], tuple(pair[1].replace(",", " ").split()))
        for pair in texts
        if len(pair) == 2 and all(pair)
    )


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else []

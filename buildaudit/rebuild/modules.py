"""The module streams that a kit has dnf enable and disable, before it resolves anything."""

from buildaudit.model.build import Build, Note
from buildaudit.model.task import ModuleCommand
from buildaudit.model.units import counted
from buildaudit.rebuild import safety

_ACTIONS = ("enable", "disable", "reset", "install", "switch-to")


def choose_modules(build: Build, notes: list[Note]) -> tuple[ModuleCommand, ...]:
    plain = [
        command
        for command in build.task.modules
        if command.action in _ACTIONS and command.modules and all(map(safety.is_module, command.modules))
    ]
    if dropped := len(build.task.modules) - len(plain):
        message = f"Left out, for not naming module streams: {counted(dropped, 'module command')} of the log."
        notes.append(Note("module-left-out", message))
    return tuple(map(_without_installing, plain) if build.packages else plain)


def _without_installing(command: ModuleCommand) -> ModuleCommand:
    """A profile's packages are among the recorded ones, and dnf is offered no other version of those."""
    if command.action != "install":
        return command
    return ModuleCommand("enable", tuple(module.partition("/")[0] for module in command.modules))

"""How the settings declare all that a job may touch. Nothing else can be named in a request."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from agent.settings.table import Table

Arguments = Annotated[list[str], Meta(min_length=1)]

# For an edit, and for work that must only read. Each takes the brief on its standard input.
_CLAUDE = ["claude", "-p", "--output-format", "stream-json", "--verbose", "--permission-mode"]
_PRESETS = {
    "claude": ([*_CLAUDE, "acceptEdits"], [*_CLAUDE, "plan"]),
    "codex": (
        ["codex", "exec", "--json", "--sandbox", "workspace-write", "-"],
        ["codex", "exec", "--json", "--sandbox", "read-only", "-"],
    ),
}


class Host(Table, frozen=True):
    address: Annotated[str, Meta(pattern=r"^\w[\w.@:-]*$")]
    port: Annotated[int, Meta(ge=1, le=65_535)] = 22
    identity: str = ""
    known_hosts: str = ""


class Runtime(Table, frozen=True):
    preset: Literal["", "claude", "codex"] = ""
    command: Arguments | None = None

    def __post_init__(self) -> None:
        if not (self.preset or self.command):
            raise ValueError("a runtime needs a preset or a command")

    def arguments(self, *, edits: bool) -> list[str]:
        """With a preset, `command` takes the place of the program's name."""
        program, *options = _PRESETS[self.preset][not edits] if self.preset else [""]
        return [*(self.command or [program]), *options]


class Repository(Table, frozen=True):
    path: Annotated[str, Meta(pattern="^/")]
    runtime: str
    host: str = ""
    check: Arguments | None = None


class Terminal(Table, frozen=True):
    session: Annotated[str, Meta(pattern=r"^[\w -]+$")]
    host: str = ""
    socket: str = ""


class Jobs(Table, frozen=True):
    enabled: bool
    minutes: Annotated[float, Meta(gt=0, le=1440)]
    hosts: dict[str, Host] = msgspec.field(default_factory=dict)
    runtimes: dict[str, Runtime] = msgspec.field(default_factory=dict)
    repositories: dict[str, Repository] = msgspec.field(default_factory=dict)
    terminals: dict[str, Terminal] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        for table, key, known in (
            ("repositories", "host", {"", *self.hosts}),
            ("terminals", "host", {"", *self.hosts}),
            ("repositories", "runtime", set(self.runtimes)),
        ):
            for name, place in getattr(self, table).items():
                if (value := getattr(place, key)) not in known:
                    raise ValueError(f"{table}.{name}.{key} is '{value}', which is not defined")

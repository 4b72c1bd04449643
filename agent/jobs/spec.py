"""How the settings declare all that a job may touch. Nothing else can be named in a request."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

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


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Host(_Table, frozen=True):
    address: Annotated[str, Meta(pattern=r"^\w[\w.@:-]*$")]
    port: Annotated[int, Meta(ge=1, le=65_535)] = 22
    identity: str = ""
    known_hosts: str = ""


class Runtime(_Table, frozen=True):
    preset: Literal["", "claude", "codex"] = ""
    command: Arguments | None = None

    def __post_init__(self) -> None:
        if not (self.preset or self.command):
            raise ValueError("a runtime needs a preset or a command")

    def arguments(self, *, edits: bool) -> list[str]:
        """With a preset, `command` takes the place of the program's name."""
        program, *options = _PRESETS[self.preset][not edits] if self.preset else [""]
        return [*(self.command or [program]), *options]


class Repository(_Table, frozen=True):
    path: Annotated[str, Meta(pattern="^/")]
    runtime: str
    host: str = ""
    check: Arguments | None = None


class Terminal(_Table, frozen=True):
    session: Annotated[str, Meta(pattern=r"^[\w -]+$")]
    host: str = ""
    socket: str = ""


class Jobs(_Table, frozen=True):
    enabled: bool
    minutes: Annotated[float, Meta(gt=0, le=1440)]
    hosts: dict[str, Host] = {}
    runtimes: dict[str, Runtime] = {}
    repositories: dict[str, Repository] = {}
    terminals: dict[str, Terminal] = {}

    def __post_init__(self) -> None:
        places: Mapping[str, Repository | Terminal]
        for places in (self.repositories, self.terminals):
            for name, place in places.items():
                if place.host and place.host not in self.hosts:
                    raise ValueError(
                        f"'{name}' names the host '{place.host}', which is not defined"
                    )
        for name, repository in self.repositories.items():
            if repository.runtime not in self.runtimes:
                raise ValueError(
                    f"'{name}' names the runtime '{repository.runtime}', which is not defined"
                )

"""The machine being changed, or a folder that stands for it. Every change is announced first."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from agent.errors import DeskvoiceError
from agent.files import replacing


class System:
    def __init__(self, root: Path, dry_run: bool) -> None:
        self.root = root.absolute()
        self.live = self.root.resolve() == Path("/")
        self.dry_run = dry_run

    def path(self, path: Path | str) -> Path:
        return self.root / Path(path).relative_to("/")

    def step(self, description: str, change: Callable[[], object]) -> None:
        print(f"{'would ' * self.dry_run}{description}", flush=True)
        try:
            if not self.dry_run:
                change()
        except OSError as error:
            raise DeskvoiceError(f"cannot {description}: {error}") from None

    def write(self, path: Path | str, text: str, mode: int | None = 0o644) -> bool:
        """Whether the file had to change."""
        target = self.path(path)
        if target.exists() and target.read_bytes() == text.encode():
            return False

        def write() -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                draft.write_bytes(text.encode())
                if mode is not None:  # the boot partition has no modes
                    draft.chmod(mode)

        self.step(f"write {target}", write)
        return True

    def remove(self, path: Path | str) -> None:
        if (target := self.path(path)).exists():
            remove = shutil.rmtree if target.is_dir() else Path.unlink
            self.step(f"remove {target}", lambda: remove(target))

    def run(self, *command: str, required: bool = True) -> None:
        def run() -> None:
            try:
                subprocess.run(command, capture_output=True, text=True, check=True)
            except (subprocess.CalledProcessError, FileNotFoundError) as error:
                cause = getattr(error, "stderr", "").strip() or str(error)
                if required:
                    raise OSError(cause) from None
                print(f"  not done: {cause}")

        self.step(f"run {' '.join(command)}", run)

    def systemctl(self, *arguments: str) -> None:
        self.run("systemctl", *([] if self.live else [f"--root={self.root}"]), *arguments)

    def id_of(self, name: str, table: str) -> int:
        """From "passwd" or "group" under the root, which need not be this machine's."""
        rows = [line.split(":") for line in self.path(f"/etc/{table}").read_text().splitlines()]
        return next(int(row[2]) for row in rows if row[0] == name)

"""The files that say how the daemon behaves: the config, mappings and quirk files."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import structlog

from padseatd import errors, files
from padseatd.config import load as config_file
from padseatd.devices.layouts import mappings, sdl_mapping
from padseatd.devices.recognition import quirk_files
from padseatd.devices.recognition.classify import Classifier

log = structlog.get_logger()


@dataclass(frozen=True)
class Paths:
    config: Path
    state: Path
    """The folder for what must outlive a reboot."""
    config_required: bool = False
    runtime: Path | None = None
    """The folder for what must outlive a restart, but not a stop."""
    helper: str | None = None

    @property
    def saved_mappings(self) -> Path:
        return self.state / "mappings.txt"


class Configuration:
    """Each callback puts a new `config` or `classifier` into effect, and waits until it has."""

    def __init__(
        self,
        paths: Paths,
        on_config: Callable[[], Awaitable[None]],
        on_classifier: Callable[[], Awaitable[None]],
    ) -> None:
        self._paths = paths
        self._on_config = on_config
        self._on_classifier = on_classifier
        self._changing = asyncio.Lock()
        self.config = config_file.load(paths.config, required=paths.config_required)
        self.classifier = self._read_classifier()

    async def reload(self) -> None:
        """Raises FileError, and then the old config stays."""
        async with self._changing:
            try:
                config = config_file.load(self._paths.config, required=self._paths.config_required)
            except files.FileError as error:
                for line in str(error).splitlines():
                    log.error(line)
                log.error("the config was not reloaded; the old one stays")
                raise
            self.config = config
            self.classifier = self._read_classifier()
            await self._on_config()
            log.info("the config was reloaded")

    async def save_mapping(self, line: str) -> None:
        path = self._paths.saved_mappings
        try:
            if not line.isprintable() or sdl_mapping.parse(line) is None:
                raise sdl_mapping.BadMapping("it is not one line for a Linux evdev device")
            async with self._changing:
                await asyncio.to_thread(mappings.save_mapping, path, line.strip())
                self.classifier = self._read_classifier()
                await self._on_classifier()
        except sdl_mapping.BadMapping as error:
            raise errors.InvalidArgument(f"the mapping is not valid: {error}") from None
        except files.FileError as error:
            raise errors.Failed(str(error)) from None
        log.info(f"a mapping was saved in {path}")

    def _read_classifier(self) -> Classifier:
        folder, devices = self._paths.config.parent, self.config.devices
        user = mappings.user_mappings(folder, self._paths.saved_mappings)
        tables, problems = quirk_files.read_tables(folder)
        for problem in user.problems + problems:
            log.warning(problem)
        return Classifier(user, self.config.gestures.join, devices.exempt, devices.adopt, tables)

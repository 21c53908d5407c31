"""The files that say how the daemon behaves: the config, mappings and quirk files."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from padseatd import errors, files
from padseatd.config import load as config_file
from padseatd.config.schema import Config
from padseatd.devices.layouts import mappings, sdl_mapping
from padseatd.devices.recognition import quirk_files
from padseatd.devices.recognition.classify import Classifier
from padseatd.system import notify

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
        self._last_good = paths.runtime / "last-good-config.toml" if paths.runtime else None
        self.config = self._config_at_start()
        self.classifier = self._read_classifier(self.config)

    async def reload(self) -> None:
        """Raises FileError, and then the old config stays."""
        async with self._changing:
            try:
                config = self._read_config()
            except files.FileError as error:
                _log_refusal(error, "the config was not reloaded; the old one stays")
                raise
            notify.send("STATUS=")
            # A large file of mappings takes seconds, and the seats must be served meanwhile.
            classifier = await asyncio.to_thread(self._read_classifier, config)
            self.config, self.classifier = config, classifier
            await self._on_config()
            log.info("the config was reloaded")

    async def save_mapping(self, line: str) -> None:
        path = self._paths.saved_mappings
        try:
            if not line.isprintable() or sdl_mapping.parse(line) is None:
                raise sdl_mapping.BadMapping("it is not one line for a Linux evdev device")
            async with self._changing:
                await asyncio.to_thread(mappings.save_mapping, path, line.strip())
                self.classifier = await asyncio.to_thread(self._read_classifier, self.config)
                await self._on_classifier()
        except sdl_mapping.BadMapping as error:
            raise errors.InvalidArgument(f"the mapping is not valid: {error}") from None
        except files.FileError as error:
            raise errors.Failed(str(error)) from None
        log.info(f"a mapping was saved in {path}")

    def _config_at_start(self) -> Config:
        """Only a restart finds a last good config, since a stop removes the runtime folder."""
        try:
            return self._read_config()
        except files.FileError as error:
            if self._last_good is None or not self._last_good.exists():
                raise
            outcome = "the config has faults, so the last good one stays until it is mended"
            _log_refusal(error, f"{outcome}; then run 'systemctl reload padseatd'")
            notify.send(f"STATUS={outcome}")
            return config_file.load(self._last_good)

    def _read_config(self) -> Config:
        text = config_file.read(self._paths.config, required=self._paths.config_required)
        config = config_file.parse(text, self._paths.config)
        if self._last_good:
            with suppress(files.FileError):  # Saving the seats fails too, and that is reported.
                files.write_atomically(self._last_good, text.encode())
        return config

    def _read_classifier(self, config: Config) -> Classifier:
        folder, devices = self._paths.config.parent, config.devices
        user = mappings.user_mappings(folder, self._paths.saved_mappings)
        tables, problems = quirk_files.read_tables(folder)
        for problem in user.problems + problems:
            log.warning(problem)
        return Classifier(user, config.gestures.join, devices.exempt, devices.adopt, tables)


def _log_refusal(error: files.FileError, outcome: str) -> None:
    for line in [*str(error).splitlines(), outcome]:
        log.error(line)

"""Compiles the kernels into the package, so that no launch waits for the compiler."""

import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        sys.path.insert(0, str(Path(self.root, "models")))
        from nearword.kernels.machine_code import FOLDER, compiled, file_name

        current = FOLDER / file_name()
        for stale in set(FOLDER.glob("*.o")) - {current}:
            stale.unlink()
        if not current.exists():
            current.write_bytes(compiled())

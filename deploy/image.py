"""The Dockerfile, carried out in a chroot. This machine's system and Python are the base image."""

import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from subprocess import run

CHECKOUT = Path(__file__).resolve().parent.parent

_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", sys.base_prefix)


@dataclass
class Image:
    """A stage's files, and the last value of each instruction that only describes it."""

    root: Path
    environment: dict[str, str]
    settings: dict[str, str] = field(default_factory=dict)

    def path(self, inside: str) -> Path:
        return self.root / Path(self.settings.get("WORKDIR", "/"), inside).relative_to("/")

    def listed(self, instruction: str) -> list[str]:
        """The JSON list that ends an instruction such as ENTRYPOINT."""
        value = self.settings[instruction]
        return list(json.loads(value[value.index("[") :]))

    def enter(
        self, command: list[str], environment: dict[str, str], writable: list[str]
    ) -> list[str]:
        """What runs `command` as the image's user, with everything but `writable` read-only.

        The mounts are private to that process, and end with it.
        """
        root, system = str(self.root), [name for name in _SYSTEM_FOLDERS if Path(name).exists()]
        steps = [["mount", "--bind", root, root]]
        steps += [["mount", "--bind", root + name, root + name] for name in writable if name != "/"]
        for name in (*system, "/dev", "/proc"):
            self.path(name).mkdir(parents=True, exist_ok=True)
            steps.append(["mount", "--rbind", name, root + name])
        read_only = [root + name for name in system] + ([] if "/" in writable else [root])
        steps += [["mount", "-o", "remount,bind,ro", name] for name in read_only]
        variables = map("=".join, (self.environment | environment).items())
        user, folder = self.settings.get("USER", "0:0"), self.settings.get("WORKDIR", "/")
        start = ["exec", "chroot", f"--userspec={user}", root, "env", "-i", "-C", folder]
        steps.append([*start, *variables, *command])
        return ["unshare", "--mount", "sh", "-ec", "\n".join(map(shlex.join, steps))]


def instructions() -> list[tuple[str, str]]:
    lines = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    parts = (line.partition(" ") for line in lines if line and not line.startswith("#"))
    return [(name, value) for name, _, value in parts]


def build(folder: Path) -> Image:
    stages: dict[str, Image] = {}
    base = {"PATH": f"{sys.base_prefix}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
    for name, value in instructions():
        if name == "FROM":
            image = stages[value.split()[-1]] = Image(folder / f"stage-{len(stages)}", dict(base))
            image.path("/tmp").mkdir(parents=True)
            image.path("/tmp").chmod(0o1777)
        elif name in ("ENV", "ARG"):
            expanded = Template(value).substitute(image.environment)
            image.environment |= dict(pair.split("=", 1) for pair in shlex.split(expanded))
        elif name == "COPY":
            _copy(value.split(), image, stages)
        elif name == "RUN":
            pip = {key: text for key, text in os.environ.items() if key.startswith("PIP_")}
            run(image.enter(["sh", "-c", value], pip, writable=["/"]), check=True)
        else:
            image.settings[name] = value
            image.path(".").mkdir(exist_ok=True)
    return image


def _copy(words: list[str], image: Image, stages: dict[str, Image]) -> None:
    *sources, target = words
    origin = CHECKOUT
    if sources[0].startswith("--from="):
        origin = stages[sources.pop(0).removeprefix("--from=")].root
    ignore = shutil.ignore_patterns("__pycache__") if origin == CHECKOUT else None
    for source in (origin / name.lstrip("/") for name in sources):
        if source.is_dir():
            shutil.copytree(source, image.path(target), symlinks=True, ignore=ignore)
        else:
            shutil.copy(source, image.path(target))

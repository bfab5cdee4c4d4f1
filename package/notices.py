"""The licences of what an installation carries, from the packages that it was taken from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

#: Packages whose code is inside the program, and so in no library file.
COMPILED_IN = ["cli11", "cpp-httplib", "fast_float", "nlohmann_json"]

INTRODUCTION = """\
Drumlin carries the software below, as its makers or conda-forge built it, but for paths and
debugging data. Each library in lib/drumlin may be replaced by another build of it. The source of a
conda-forge build is at its project's address, and its recipe is in the conda package of that name,
version and build.
"""


@dataclass
class Component:
    title: str
    licence: str
    address: str
    files: list[str]
    texts: list[Path]

    def __str__(self) -> str:
        head = [
            "=" * 100,
            self.title,
            f"Licence: {self.licence}",
            f"Project: {self.address}",
            f"In: {', '.join(self.files)}",
        ]
        return "\n\n".join(["\n".join(head), *(p.read_text(errors="replace") for p in self.texts)])


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def info_of(record: Any) -> Path:
    """Conda installs no licences. They stay in its cache of packages."""
    info = Path(record["extracted_package_dir"], "info")
    if not info.is_dir():
        raise SystemExit(
            f"package: conda's cache no longer holds {record['name']}, whose licence is needed.\n"
            "Remove .dev/product, and run this again."
        )
    return info


def from_conda(libraries: Iterable[str], product: Path) -> list[Component]:
    loaded = [json.loads(path.read_text()) for path in product.glob("conda-meta/*.json")]
    records = {record["name"]: record for record in loaded}
    owners = {file: name for name, record in records.items() for file in record["files"]}
    carried = {name: ["bin/drumlin"] for name in COMPILED_IN}
    for library in libraries:
        carried.setdefault(owners[f"lib/{library}"], []).append(library)

    components = []
    for name, files in sorted(carried.items()):
        record = records[name]
        texts = files_under(info_of(record) / "licenses")
        if "GCC-exception" in record["license"]:
            # GCC's packages have the exception, but not the licence that it is an exception to.
            texts = [
                product / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION",
                info_of(records["binutils_impl_linux-64"]) / "licenses/COPYING3",
            ]
        about = json.loads((info_of(record) / "about.json").read_text())
        address = about.get("home") or about["extra"]["remote_url"]
        title = f"{name} {record['version']} (conda-forge, {record['build']})"
        components.append(Component(title, record["license"], address, files, texts))
    return components


def from_wheel(folder: Path) -> Component:
    (wheel,) = distributions(path=[str(folder)])
    return Component(
        f"{wheel.name} {wheel.version} (PyPI)",
        wheel.metadata["License-Expression"],
        wheel.metadata["Project-URL"].split(", ")[1],
        [path.name for path in folder.rglob("*.so")],
        files_under(next(folder.glob("*.dist-info/licenses"))),
    )


def text_for(libraries: Iterable[str], tools: Path) -> str:
    """`libraries` are names of files in the product environment's lib/."""
    components = [*from_conda(libraries, tools / "product"), from_wheel(tools / "snowflake")]
    return "\n".join([INTRODUCTION, *map(str, components)])

"""An installation as one file: a tar archive, or a Python wheel."""

import base64
import hashlib
import re
import tarfile
import zipfile
from pathlib import Path

from package import tree

METADATA = """\
Metadata-Version: 2.4
Name: drumlin
Version: {version}
Summary: Keeps warehouse tables in step with the feeds and the SQL that fill them
License-File: LICENSE
License-File: NOTICE
License-File: THIRD-PARTY-NOTICES.txt
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: drumlin
Root-Is-Purelib: false
Tag: {tag}
"""


def version_of(staged: Path) -> str:
    return tree.output_of(staged / tree.PROGRAM, "--version").split()[1]


def glibc_floor(staged: Path) -> int:
    """The N of the oldest glibc 2.N that has every version which the binaries ask for."""
    needs = tree.output_of(tree.binutil("objdump"), "--private-headers", *tree.binaries_of(staged))
    needs = needs.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")
    return max(map(int, re.findall(r"\bGLIBC_2\.(\d+)", needs)))


def write_tar(staged: Path, folder: Path, level: int) -> Path:
    name = f"drumlin-{version_of(staged)}-linux-x86_64"

    def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        mode = 0o755 if member.isdir() else member.mode
        return member.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)

    path = folder / f"{name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=level) as archive:
        archive.add(staged, name, filter=as_root)
    return path


def write_wheel(staged: Path, folder: Path, level: int) -> Path:
    """It holds no Python. An installer puts scripts in PREFIX/bin and data in PREFIX, which is
    where the program looks for its libraries.
    """
    version = version_of(staged)
    tag = f"py3-none-manylinux_2_{glibc_floor(staged)}_x86_64"
    data, info = f"drumlin-{version}.data", f"drumlin-{version}.dist-info"
    path = folder / f"drumlin-{version}-{tag}.whl"
    record = []
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes, mode: int = 0o100644) -> None:
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED, level)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record.append(f"{name},sha256={digest.decode()},{len(content)}\n")

        for file in tree.files_of(staged):
            place = f"scripts/{file.name}" if file == tree.PROGRAM else f"data/{file}"
            add(f"{data}/{place}", (staged / file).read_bytes(), (staged / file).stat().st_mode)
        for name in re.findall(r"License-File: (.+)", METADATA):
            add(f"{info}/licenses/{name}", (staged / tree.DOCUMENTS / name).read_bytes())
        add(f"{info}/METADATA", METADATA.format(version=version).encode())
        add(f"{info}/WHEEL", WHEEL.format(tag=tag).encode())
        add(f"{info}/RECORD", "".join([*record, f"{info}/RECORD,,\n"]).encode())
    return path

"""Small disks in memory, which can be filled without harm to the machine."""

import errno
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SIZE = 512 << 20
SLACK = 1 << 20


def enter_private_namespace() -> None:
    """Lets this process mount what only it and its children see. Call it before any thread."""
    user, group = os.geteuid(), os.getegid()
    os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")


@contextmanager
def mounted() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="drumlin-chaos-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "chaos", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def resize(disk: Path, size: int) -> bool:
    """False if the files on it are larger."""
    command = ["mount", "--options-mode=ignore", "-o", f"remount,size={size}", str(disk)]
    return subprocess.run(command, capture_output=True).returncode == 0


@contextmanager
def full(disk: Path, bytes_left: int) -> Iterator[None]:
    """For a disk that `mounted` gave. It is shrunk first, so that little has to be written."""
    usage = os.statvfs(disk)
    resize(disk, (usage.f_blocks - usage.f_bfree) * usage.f_frsize + SLACK)
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            for _ in range(SIZE // SLACK + 1):
                file.write(bytes(SLACK))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    os.truncate(ballast, max(0, ballast.stat().st_size - bytes_left))
    try:
        yield
    finally:
        ballast.unlink()
        if not resize(disk, SIZE):
            raise RuntimeError(f"{disk} cannot be given its size back")

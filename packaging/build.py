#!/usr/bin/env python3
"""Make the files of a release from binaries that are already built.

    packaging/build.py --out DIR --url URL TARGET=BINARY...

For each Rust target there is an archive, a wheel and an npm package. For all of them there is the main npm
package, an install script, a Homebrew formula and SHA256SUMS. URL is where those files will be published.
The same binaries always give the same bytes.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import struct
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CRATE = tomllib.loads((HERE.parent / "Cargo.toml").read_text())["package"]
VERSION: str = CRATE["version"]
# On npm and PyPI, `kfc` is someone else's.
NAME = "knowledgeforge"
PT_INTERP = 3


@dataclass(frozen=True)
class Platform:
    """A Rust target, with Node's names for its system and processor, and its tags in a wheel."""

    target: str
    system: str
    processor: str
    wheel_tags: str

    @property
    def program(self) -> str:
        return "kfc.exe" if self.system == "win32" else "kfc"

    @property
    def folder(self) -> str:
        return f"kfc-v{VERSION}-{self.target}"

    @property
    def npm_name(self) -> str:
        return f"{NAME}-{self.system}-{self.processor}"


# A static binary needs no C library, so one wheel serves both kinds of Linux.
PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64", "manylinux_2_17_x86_64.musllinux_1_1_x86_64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64", "manylinux_2_17_aarch64.musllinux_1_1_aarch64"),
    Platform("x86_64-apple-darwin", "darwin", "x64", "macosx_10_12_x86_64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64", "macosx_11_0_arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", "win_amd64"),
]


@dataclass(frozen=True)
class Member:
    path: str
    content: bytes
    mode: int = 0o644


def write_tar(path: Path, members: list[Member]) -> None:
    with gzip.GzipFile(path, "wb", 6, mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for member in members:
            info = tarfile.TarInfo(member.path)
            info.size, info.mode = len(member.content), member.mode
            archive.addfile(info, io.BytesIO(member.content))


def write_zip(path: Path, members: list[Member]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            info = zipfile.ZipInfo(member.path)
            info.external_attr = (0o100000 | member.mode) << 16
            archive.writestr(info, member.content, zipfile.ZIP_DEFLATED)


def documents(folder: str) -> list[Member]:
    return [
        Member(f"{folder}/{name}", (HERE.parent / name).read_bytes()) for name in ("LICENSE", "README.md")
    ]


def write_archive(out: Path, platform: Platform, binary: bytes) -> None:
    members = [Member(f"{platform.folder}/{platform.program}", binary, 0o755), *documents(platform.folder)]
    if platform.system == "win32":
        write_zip(out / f"{platform.folder}.zip", members)
    else:
        write_tar(out / f"{platform.folder}.tar.gz", members)


def write_wheel(out: Path, platform: Platform, binary: bytes) -> None:
    """The binary is the wheel's script, so no Python starts when kfc does."""
    info = f"{NAME}-{VERSION}.dist-info"
    metadata = (
        f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {VERSION}\nSummary: {CRATE['description']}\n"
        f"License: {CRATE['license']}\nDescription-Content-Type: text/markdown\n\n"
    )
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.wheel_tags.split("."))
    members = [
        Member(f"{NAME}-{VERSION}.data/scripts/{platform.program}", binary, 0o755),
        Member(f"{info}/LICENSE", (HERE.parent / "LICENSE").read_bytes()),
        Member(f"{info}/METADATA", metadata.encode() + (HERE.parent / "README.md").read_bytes()),
        Member(
            f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: kfc\nRoot-Is-Purelib: false\n{tags}".encode()
        ),
    ]
    record = ""
    for member in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.content).digest()).rstrip(b"=").decode()
        record += f"{member.path},sha256={digest},{len(member.content)}\n"
    members.append(Member(f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode()))
    write_zip(out / f"{NAME}-{VERSION}-py3-none-{platform.wheel_tags}.whl", members)


def write_npm(out: Path, name: str, keys: dict[str, object], members: list[Member]) -> None:
    manifest = {"name": name, "version": VERSION} | {key: CRATE[key] for key in ("description", "license")}
    text = json.dumps(manifest | keys, indent=2) + "\n"
    package = [Member("package/package.json", text.encode()), *documents("package"), *members]
    write_tar(out / f"{name}-{VERSION}.tgz", package)


def write_main_npm(out: Path, platforms: list[Platform]) -> None:
    keys: dict[str, object] = {
        "bin": {"kfc": "kfc"},
        "scripts": {"postinstall": "node link.cjs"},
        "optionalDependencies": {platform.npm_name: VERSION for platform in platforms},
    }
    names = {"launch.cjs": "kfc", "link.cjs": "link.cjs", "binary.cjs": "binary.cjs"}
    scripts = [
        Member(f"package/{to}", (HERE / "npm" / name).read_bytes(), 0o755) for name, to in names.items()
    ]
    write_npm(out, NAME, keys, scripts)


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def formula(out: Path, url: str, platforms: list[Platform]) -> str:
    blocks = ""
    for platform in platforms:
        if system := {"darwin": "mac", "linux": "linux"}.get(platform.system):
            processor = "arm" if platform.processor == "arm64" else "intel"
            archive = f"{platform.folder}.tar.gz"
            blocks += f"  if OS.{system}? && Hardware::CPU.{processor}?\n"
            blocks += f'    url "{url}/{archive}"\n    sha256 "{sha256(out / archive)}"\n  end\n'
    return filled("knowledgeforge.rb", url).replace("  # @ARCHIVES@\n", blocks)


def filled(template: str, url: str) -> str:
    return (HERE / template).read_text().replace("@VERSION@", VERSION).replace("@URL@", url)


def is_static(elf: bytes) -> bool:
    """Whether a 64-bit ELF file names no loader."""
    [start] = struct.unpack_from("<Q", elf, 32)
    size, count = struct.unpack_from("<HH", elf, 54)
    return all(struct.unpack_from("<I", elf, start + size * at) != (PT_INTERP,) for at in range(count))


def read_binaries(pairs: list[str]) -> dict[Platform, bytes]:
    known = {platform.target: platform for platform in PLATFORMS}
    binaries = {}
    for pair in pairs:
        target, _, path = pair.partition("=")
        if target not in known or not Path(path).is_file():
            sys.exit(f"{pair} is not TARGET=BINARY; the targets are {', '.join(known)}")
        binary = Path(path).read_bytes()
        if known[target].system == "linux" and not (binary.startswith(b"\x7fELF") and is_static(binary)):
            sys.exit(f"{path} is not a static binary; build it with `-C target-feature=+crt-static`")
        binaries[known[target]] = binary
    return binaries


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--url", required=True)
    parser.add_argument("binaries", nargs="+", metavar="TARGET=BINARY")
    args = parser.parse_args()
    binaries = read_binaries(args.binaries)
    out: Path = args.out
    if out.exists():
        sys.exit(f"{out} exists; name a new folder")
    out.mkdir(parents=True)

    for platform, binary in binaries.items():
        write_archive(out, platform, binary)
        write_wheel(out, platform, binary)
        keys: dict[str, object] = {"os": [platform.system], "cpu": [platform.processor]}
        write_npm(out, platform.npm_name, keys, [Member(f"package/{platform.program}", binary, 0o755)])
    write_main_npm(out, list(binaries))
    (out / "install.sh").write_text(filled("install.sh", args.url))
    (out / f"{NAME}.rb").write_text(formula(out, args.url, list(binaries)))
    (out / "SHA256SUMS").write_text(
        "".join(f"{sha256(file)}  {file.name}\n" for file in sorted(out.iterdir()))
    )


if __name__ == "__main__":
    main()

//! What a sandboxed tool needs besides its workspace: programs, their libraries and a few settings.
//!
//! Nothing here may depend on the workspace, whose links could lead anywhere.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

const SYSTEM: [&str; 23] = [
    "/bin",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/alternatives",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/ssl/certs",
    "/lib",
    "/lib64",
    "/nix/store",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/self",
    "/proc/stat",
    "/sbin",
    "/sys/devices/system/cpu",
    "/usr",
];
/// Where installers keep toolchains, below the home folder. Their parent folders may hold
/// credentials, and so stay closed.
const IN_HOME: [&str; 10] = [
    ".asdf/installs",
    ".local/pipx",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nvm/versions",
    ".pyenv",
    ".volta/tools",
    "go/pkg/mod",
];
/// What a program in `PREFIX/bin` may need from `PREFIX`.
const BESIDE_BIN: [&str; 6] = ["go", "include", "lib", "lib64", "libexec", "pyvenv.cfg"];
const CARGO_DOWNLOADS: [&str; 2] = ["registry", "git"];
/// The variables that only choose among toolchains, or say how to print.
const KEPT_VARIABLES: [&str; 8] = [
    "GOROOT",
    "JAVA_HOME",
    "KF_SANDBOX_READ",
    "LANG",
    "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN",
    "TZ",
    "VIRTUAL_ENV",
];

/// The files and folders that every sandboxed tool may read. Some may not exist.
pub fn readable_paths() -> Vec<PathBuf> {
    let mut paths: Vec<_> = SYSTEM.map(PathBuf::from).into();
    paths.extend(IN_HOME.map(|path| home().join(path)));
    paths.push(folder_in("RUSTUP_HOME", ".rustup"));
    paths.extend(CARGO_DOWNLOADS.map(|name| folder_in("CARGO_HOME", ".cargo").join(name)));
    paths.extend(folders_in("KF_SANDBOX_READ"));
    // The service runs kfc itself in the sandbox.
    paths.push("/proc/self/exe".into());

    // A folder on the `PATH` must not open the whole home folder.
    for programs in folders_in("PATH").into_iter().filter(|folder| !home().starts_with(folder)) {
        let prefix = programs.parent().unwrap_or(&programs);
        if prefix.ends_with("node_modules") {
            paths.push(prefix.into());
        } else if prefix != home() {
            paths.extend(BESIDE_BIN.map(|name| prefix.join(name)));
        }
        paths.push(programs);
    }
    paths
}

/// The variables that make `scratch` the tool's home, and still let it find its toolchain.
pub fn environment(scratch: &Path) -> io::Result<Vec<(&'static str, OsString)>> {
    // Cargo takes locks in its home, so it gets a new one with links to what it has downloaded.
    let cargo_home = scratch.join(".cargo");
    std::fs::create_dir_all(&cargo_home)?;
    for name in CARGO_DOWNLOADS {
        let downloads = folder_in("CARGO_HOME", ".cargo").join(name);
        if downloads.exists() {
            std::os::unix::fs::symlink(downloads, cargo_home.join(name))?;
        }
    }

    let mut variables = vec![
        ("HOME", scratch.into()),
        ("TMPDIR", scratch.into()),
        ("CARGO_HOME", cargo_home.into()),
        ("CARGO_NET_OFFLINE", "true".into()),
        ("GOMODCACHE", folder_in("GOMODCACHE", "go/pkg/mod").into()),
        // Node.js does not start if it may not read this file, whose place differs among builds.
        ("OPENSSL_CONF", "/dev/null".into()),
        ("PYENV_ROOT", folder_in("PYENV_ROOT", ".pyenv").into()),
        ("RUSTUP_HOME", folder_in("RUSTUP_HOME", ".rustup").into()),
    ];
    for name in KEPT_VARIABLES {
        if let Some(value) = env::var_os(name) {
            variables.push((name, value));
        }
    }
    Ok(variables)
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/nonexistent".into())
}

fn folder_in(variable: &str, default_in_home: &str) -> PathBuf {
    env::var_os(variable).map_or_else(|| home().join(default_in_home), PathBuf::from)
}

/// A relative entry would mean some folder of the workspace, so it is left out.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|folder| folder.is_absolute()).collect()
}

//! The JDK's programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::languages::build::stamp;

pub const ADVICE: &str = "install a JDK, version 17 or later, or set JAVA_HOME";

pub fn tool(name: &str) -> PathBuf {
    let own = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    own.filter(|path| path.exists()).unwrap_or_else(|| which::which(name).unwrap_or_else(|_| name.into()))
}

/// What changes when the compiler does.
pub fn version() -> Vec<u8> {
    stamp(&tool("javac"))
}

pub fn command(output: &Path) -> Command {
    let mut command = Command::new(tool("javac"));
    command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-parameters", "-nowarn"]);
    command.args(["-encoding", "UTF-8", "-d"]).arg(output);
    command
}

pub fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> std::ffi::OsString {
    std::env::join_paths(paths).unwrap_or_default()
}

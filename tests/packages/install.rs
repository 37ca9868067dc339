//! Pinned packages, each set installed once in a folder of its own under `target/`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

fn install(installer: &str, packages: &str) -> PathBuf {
    let (home, name) = (Path::new(env!("CARGO_TARGET_TMPDIR")), packages.replace(' ', "+"));
    // Only the tests that need this very set wait for it.
    let lock = File::create(home.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let folder = home.join(name);
    if !folder.join("installed").exists() {
        let mut words = installer.split(' ');
        let output = Command::new(words.next().unwrap())
            .args(words)
            .arg(&folder)
            .args(packages.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        std::fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}

/// A folder for `PYTHONPATH`.
pub fn pip(packages: &str) -> PathBuf {
    install("python3 -m pip install --quiet --upgrade --target", packages)
}

/// A folder for `NODE_PATH`.
pub fn npm(packages: &str) -> PathBuf {
    install("npm install --silent --ignore-scripts --prefix", packages).join("node_modules")
}

fn conda(package: &str) -> PathBuf {
    // All environments share one cache of packages.
    static CACHE: Mutex<()> = Mutex::new(());
    let _one_at_a_time = CACHE.lock();
    install("micromamba create --quiet --yes --channel conda-forge --prefix", package)
}

/// The program, for processors alone.
pub fn ollama() -> PathBuf {
    conda("ollama=*=cpu*").join("bin/ollama")
}

/// The folder of a model from Hugging Face.
pub fn pretrained(name: &str) -> PathBuf {
    let script = "import sys; from huggingface_hub import snapshot_download; \
        print(snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=['*.json', '*.safetensors'], ignore_patterns=['*/*']))";
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut python = Command::new("python3");
    python.args(["-c", script, name]).arg(&folder).env("PYTHONPATH", pip("huggingface_hub"));
    let output = python.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder
}

/// The interpreter of this version of Python, such as "3.9", from conda-forge.
pub fn python(version: &str) -> PathBuf {
    conda(&format!("python={version}")).join("bin/python")
}

/// The program of this version of Node.js, such as "26", from conda-forge.
pub fn node(version: &str) -> PathBuf {
    conda(&format!("nodejs={version}")).join("bin/node")
}

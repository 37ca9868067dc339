//! What changes nothing outside the process works under confinement.

use crate::support::Project;

/// Makes a database of each kind. That of `pending.db` is still in its log, as after a crash.
pub const DATABASES: &str = r#"
import os, sqlite3
for name, mode in [("plain", "delete"), ("logged", "wal"), ("pending", "wal")]:
    database = sqlite3.connect(f"{name}.db")
    database.executescript(f"pragma journal_mode = {mode}; create table rates (rate); insert into rates values (1)")
    if name != "pending":
        database.close()
os._exit(0)
"#;

const PYTHON: &str = r#"
import contextlib, errno, fcntl, multiprocessing, os, pathlib, shutil, sqlite3, tempfile

os.makedirs("out", exist_ok=True)
pathlib.Path("stale.txt").unlink(missing_ok=True)
COUNTER = multiprocessing.Value("i")
CACHE = pathlib.Path(os.environ["XDG_CACHE_HOME"], "a-new-library")
CACHE.mkdir(parents=True, exist_ok=True)
(CACHE / "table").write_text("1")

def rate(name, **options):
    with contextlib.closing(sqlite3.connect(name, **options)) as database:
        return database.execute("select rate from rates").fetchone()[0]

def plain(n): return n * rate("plain.db")
def logged(n): return n * rate("logged.db")
def pending(n): return n * rate("pending.db")
def read_only(n): return n * rate("file:logged.db?mode=ro", uri=True)
def cached(n): return n * int((CACHE / "table").read_text())

def ensure(n):
    pathlib.Path("out").mkdir(exist_ok=True)
    pathlib.Path("stale.txt").unlink(missing_ok=True)
    return n

def lock(n):
    with multiprocessing.Lock(), open("out/lock", "w") as one, open("out/data", "r+") as other:
        fcntl.flock(one, fcntl.LOCK_EX)
        fcntl.lockf(other, fcntl.LOCK_EX)
        return n * int(other.read())

def private(n):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy2("out/data", folder)
        os.chmod(copy, 0o401)
        return n * (os.stat(copy).st_mode & 1)

def pool(n):
    with multiprocessing.get_context("fork").Pool(1) as workers:
        return workers.apply(abs, [n])

def own_refusal(n):
    raise PermissionError(errno.EACCES, "not for guests")
"#;

const NODE: &str = r#"
const fs = require("node:fs");
fs.mkdirSync(`${__dirname}/out`, { recursive: true });
exports.ensure = async (n) => {
  await fs.promises.mkdir("out", { recursive: true });
  await fs.promises.rm("stale.txt", { force: true });
  return n;
};
exports.read = async (n) => {
  const file = await fs.promises.open("out/data", "r+");
  return n * Number(await file.readFile("utf8").finally(() => file.close()));
};
exports.private = (n) => {
  const folder = fs.mkdtempSync(`${require("node:os").tmpdir()}/own`);
  fs.writeFileSync(`${folder}/n`, String(n));
  return Number(fs.readFileSync(`${folder}/n`, "utf8"));
};
"#;

const JAVA: &str = r#"
import java.io.*;
import java.nio.file.*;
public class Subject {
    public static int ensure(int n) throws IOException {
        Files.createDirectories(Path.of("out"));
        Files.deleteIfExists(Path.of("stale.txt"));
        return new File("out").mkdirs() || !new File("out").canWrite() ? -1 : n;
    }
    public static int lock(int n) throws IOException {
        try (var file = new RandomAccessFile("out/data", "rw"); var lock = file.getChannel().lock()) {
            return n * (file.read() - '0');
        }
    }
    public static int temporary(int n) throws IOException {
        return Integer.parseInt(Files.readString(Files.writeString(Files.createTempFile("own", ""), "" + n)));
    }
}
"#;

const C: &str = r#"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
int ensure(int n) { return mkdir("out", 0700) && errno == EEXIST ? n : -1; }
int lock(int n) { int file = open("out/lock", O_RDWR | O_CREAT, 0600); return flock(file, LOCK_EX) + close(file) + n; }
int temporary(int n) { FILE *file = tmpfile(); fputc(n, file); rewind(file); n = fgetc(file); fclose(file); return n; }
"#;

/// Each of the functions `names` gives back its argument, and no file changes.
#[track_caller]
fn expect_harmless(key: &str, file: &str, source: &str, names: &str) -> Project {
    let line = |name| format!("{name} = {{ {key} = '{file}:{name}', params = ['n: int(0, 3)'] }}\n");
    let functions: String = names.split(' ').map(line).collect();
    let relations: String = names.split(' ').map(|name| format!("{name} = '{name}(n) == n'\n")).collect();
    let spec = format!("[functions]\n{functions}[relations]\n{relations}");
    let project =
        Project::new(&[(file, source), ("a.mumt.toml", &spec), ("out/data", "1"), ("out/lock", "")]);
    let mut make = std::process::Command::new("python3");
    assert!(make.args(["-c", DATABASES]).current_dir(project.path("")).status().unwrap().success());
    let files = || {
        let paths = glob::glob(&project.path("**/*").display().to_string()).unwrap().flatten();
        paths.map(|path| (std::fs::read(&path).ok(), path)).collect::<Vec<_>>()
    };
    let before = files();
    project.expect_all_hold("--groups 4 --jobs 1");
    assert!(files() == before, "a file has changed");
    project
}

#[test]
fn python_reads_databases_takes_locks_and_keeps_private_files() {
    let names = "plain logged pending read_only cached ensure lock private pool";
    expect_harmless("python", "subject.py", PYTHON, names);
    assert!(!std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("a-new-library").exists());
}

#[test]
fn a_permission_error_of_the_code_itself_is_its_error() {
    let project = expect_harmless("python", "subject.py", PYTHON, "ensure");
    project.replace("a.mumt.toml", "subject.py:ensure", "subject.py:own_refusal");
    project.expect("error", "--groups 4 --jobs 1");
}

#[test]
fn node_ensures_folders_and_keeps_private_files() {
    expect_harmless("node", "subject.js", NODE, "ensure read private");
}

#[test]
fn java_ensures_folders_takes_locks_and_keeps_private_files() {
    expect_harmless("java", "Subject.java", JAVA, "ensure lock temporary");
}

#[test]
fn c_ensures_folders_takes_locks_and_keeps_private_files() {
    expect_harmless("c", "subject.c", C, "ensure lock temporary");
}

//! A real Dask scheduler and two worker processes on loopback.

use std::process::{Command, Stdio};

use crate::install::pip;
use crate::support::server::{Running, free_port};
use crate::support::{Project, Run, assert_has, verdicts};

/// It leaves its worker's name in `MARKS` and, on the doomed worker, waits there to be killed.
const CODE: &str = "import os, time, zlib\nfrom helper import PERIOD\n\
    def f(n):\n    name = os.environ.get('WORKER')\n    \
    if name: open(os.path.join(os.environ['MARKS'], name), 'w').close()\n    \
    while name == 'doomed' and os.path.exists(os.environ['MARKS']): time.sleep(0.05)\n    \
    if name: time.sleep(0.002)\n    return zlib.crc32(str(n).encode()) % PERIOD\ndef g(n): return 2 * n + 1";
const SPEC: &str = "[functions.f]\npython = '../src/code.py:f'\nconfine = false\nparams = ['n: int(0, 1000000)']\n\
    [functions.g]\npython = '../src/code.py:g'\n\
    params = ['n: int(0, 99)']\n[relations]\nsmall = 'f(n) < 97'\nrare = 'f(n) != 5'\nrises = 'g(n + 1) > g(n)'";

#[test]
fn a_run_that_loses_a_worker_gives_the_single_machines_result() {
    let (packages, port, elsewhere) = (pip("distributed"), free_port(), tempfile::tempdir().unwrap());
    let address = format!("tcp://127.0.0.1:{port}");
    let dask = |arguments: &str| {
        let mut python = Command::new("python3");
        python
            .args(["-m", "dask"])
            .args(arguments.split(' '))
            .current_dir(&elsewhere)
            .env("PYTHONPATH", &packages)
            .env("MARKS", elsewhere.path());
        python
            .args(["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"])
            .stderr(Stdio::null());
        python
    };
    let _scheduler = Running::listening(&mut dask(&format!("scheduler --port {port}")), port);
    let [doomed, _lasting] = ["doomed", "lasting"].map(|name| {
        Running(
            dask(&format!("worker {address} --nthreads 1 --no-nanny")).env("WORKER", name).spawn().unwrap(),
        )
    });

    let project =
        Project::new(&[("src/code.py", CODE), ("src/helper.py", "PERIOD = 97"), ("tests/a.mumt.toml", SPEC)])
            .with("PYTHONPATH", &packages);
    project.write("distributed.py", "raise SystemExit('a file in the current folder is not Dask')");
    let flags = "--seed 4 --groups 600 --no-explain --format json";
    let mut command = project.command(&format!("check {flags} --cluster {address} --shards 12"));
    let client = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    project.wait_until(|| ["doomed", "lasting"].iter().all(|name| elsewhere.path().join(name).exists()));
    drop(doomed);
    let run = Run::from(client.wait_with_output().unwrap());
    assert_has(&run.stderr, "finished, 0 to go");
    let spread = run.json()["relations"].as_array().unwrap().clone();
    std::fs::remove_dir_all(project.path("tests/.mumt")).unwrap();
    assert_eq!(verdicts(&spread), verdicts(&project.check("--seed 4 --groups 600")));
    assert_eq!(
        (run.code, spread[0]["groups"].as_u64() >= Some(600), spread[1]["status"].as_str()),
        (1, true, Some("violated"))
    );

    let score = "score --seed 1 --groups 10 --only rises --format json";
    assert_eq!(
        project.run(&format!("{score} --cluster {address} --shards 3")).json()["mutants"],
        project.run(score).json()["mutants"]
    );
    project.write("src/helper.py", "import nowhere");
    assert_has(&project.refusal(&format!("check --cluster {address}")), "nowhere");
}

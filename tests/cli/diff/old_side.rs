//! The old side is old, however the repository is laid out.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const FEE: &str = "def fee(n: int):\n    return n + 1\n";

#[test]
fn three_dots_compare_with_the_merge_base() {
    let project = committed(&[("fees.py", FEE)]);
    git(&project, "branch -M main");
    git(&project, "branch docs");
    project.replace("fees.py", "+ 1", "+ 2");
    commit(&project);
    git(&project, "checkout -q docs");
    let codes =
        ["main", "main...", "main...HEAD"].map(|name| code(&project, &format!("{QUICK} --against {name}")));
    assert_eq!(codes, [1, 0, 0]);
}

#[test]
fn a_missing_commit_gets_its_cure() {
    let project = committed(&[("fees.py", FEE)]);
    git(&project, "commit -q --allow-empty -m second");
    git(&project, "update-ref refs/remotes/origin/trunk HEAD");
    assert_has(&project.refusal("diff --against trunk..."), "it has `origin/trunk`");
    git(&project, "clone -q --no-local --depth 1 . shallow");
    let output =
        project.command("diff --against HEAD~1").current_dir(project.path("shallow")).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "git fetch --unshallow");
}

#[test]
fn an_editable_install_does_not_lead_the_old_code_to_todays() {
    let project = committed(&[
        (".gitignore", "site\n"),
        ("packages/rates/src/rates/__init__.py", "RATE = 20\n"),
        (
            "packages/shop/src/shop/__init__.py",
            "from rates import RATE\n\ndef gross(price: int):\n    return price * RATE\n",
        ),
    ]);
    let folder = project.path("packages/rates/src");
    project.write("site/sitecustomize.py", format!("import sys\nsys.path.append({folder:?})\n"));
    let site = project.path("site");
    let project = project.with("PYTHONPATH", site);
    project.replace("packages/rates/src/rates/__init__.py", "20", "25");
    assert_eq!(statuses(&diff(&project, QUICK)), ["gross differs"]);
}

#[test]
fn nor_does_the_link_of_a_workspace() {
    let shop = "const { RATE } = require('@acme/rates');\n/** @param {number} price */\nexports.gross = function (price) {\n  return price * RATE;\n};\n";
    let project = committed(&[
        (".gitignore", "node_modules\n"),
        ("packages/rates/package.json", "{\"name\": \"@acme/rates\"}"),
        ("packages/rates/index.js", "exports.RATE = 20;\n"),
        ("packages/shop/index.js", shop),
    ]);
    std::fs::create_dir_all(project.path("node_modules/@acme")).unwrap();
    symlink("../../packages/rates", project.path("node_modules/@acme/rates")).unwrap();
    project.replace("packages/rates/index.js", "20", "25");
    assert_eq!(statuses(&diff(&project, QUICK)), ["gross differs"]);
}

#[test]
fn the_old_code_finds_the_packages_above_its_repository() {
    let shop = "/** @param {number} price */\nexports.gross = function (price) {\n  return price * require('rate');\n};\n";
    let project =
        Project::new(&[("node_modules/rate/index.js", "module.exports = 2;"), ("app/shop.js", shop)]);
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, &format!("-C app {step}"));
    }
    project.replace("app/shop.js", "price * r", "price + r");
    assert_eq!(
        project
            .command("diff --seed 1 --groups 200")
            .current_dir(project.path("app"))
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn a_hook_in_a_subfolder_of_a_worktree_stops_the_commit() {
    let project = committed(&[("backend/fees.py", FEE), (".gitignore", "linked\n")]);
    let hook = format!("#!/bin/sh\ncd backend && exec '{}' diff {QUICK} >&2\n", env!("CARGO_BIN_EXE_mumt"));
    project.write(".git/hooks/pre-commit", hook);
    std::fs::set_permissions(project.path(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755))
        .unwrap();
    git(&project, "worktree add -q linked -b work");
    project.replace("linked/backend/fees.py", "+ 1", "+ 2");
    let mut commit = std::process::Command::new("git");
    commit.args(
        "-c user.name=test -c user.email=test@example.org -c core.hooksPath=../.git/hooks commit -qam change"
            .split(' '),
    );
    let output = commit.current_dir(project.path("linked")).output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), "differs  fee");
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_removed() {
    let project = committed(&[("a/fees.py", FEE), ("b/tax.py", FEE)]);
    project.replace("b/tax.py", "+ 1", "+ 2");
    commit(&project);
    git(&project, "sparse-checkout set a");
    assert_eq!(code(&project, ""), 0);
    assert_eq!(files_of(&diff(&project, "--against HEAD~1")), ["b/tax.py uncompared"]);
}

#[test]
fn the_old_code_reads_a_large_file_and_not_its_pointer() {
    let words = "from pathlib import Path\nWORDS = Path(__file__).with_name('words.txt').read_text().split()\n\ndef word(n: int):\n    return WORDS[n % len(WORDS)]\n";
    let (id, content) = ("ab".repeat(32), "apple pear plum\n");
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize 16\n");
    let project = committed(&[("words.py", words), ("words.txt", &pointer)]);
    project.write("words.txt", content);
    assert!(files_of(&diff(&project, QUICK)).contains(&"words.txt uncompared".into()));
    project.write(&format!(".git/lfs/objects/ab/ab/{id}"), content);
    project.replace("words.py", "n % len(WORDS)", "(0 + n) % len(WORDS)");
    assert_eq!((statuses(&diff(&project, QUICK)), code(&project, QUICK)), (vec!["word same".into()], 0));
}

#[test]
fn a_changed_submodule_is_named() {
    let project = committed(&[("fees.py", FEE)]);
    let point_at = |digit: &str| {
        git(&project, &format!("update-index --add --cacheinfo 160000,{},vendor", digit.repeat(40)))
    };
    std::fs::create_dir(project.path("vendor")).unwrap();
    point_at("1");
    git(&project, "commit -qm second");
    assert_eq!(code(&project, ""), 0);
    point_at("2");
    assert_eq!(files_of(&diff(&project, "")), ["vendor uncompared"]);
}

#[test]
fn a_lost_import_is_a_difference_in_node() {
    let import = "import path from 'node:path';\n";
    let stem =
        "/** @param {string} name */\nexport function stem(name) {\n  return path.basename(name);\n}\n";
    let project = committed(&[("lib.mjs", &format!("{import}{stem}"))]);
    project.write("lib.mjs", stem);
    assert_has(&diff(&project, QUICK)["differences"][0]["new"].to_string(), "ReferenceError");
}

#[test]
fn an_old_version_that_loads_todays_file_is_not_the_same() {
    let project = Project::new(&[("rate.js", "exports.rate = 1;\n")]);
    let rate = project.path("rate.js").canonicalize().unwrap();
    project.write("fee.js", format!("const {{ rate }} = require({rate:?});\n/** @param {{number}} n */\nexports.fee = (n) => n * rate;\n"));
    commit(&project);
    project.replace("rate.js", "1", "2");
    let report = diff(&project, QUICK);
    assert_eq!(report["functions"][0]["reason"], "the old version loaded today's rate.js");
    assert_eq!(code(&project, QUICK), 3);
}

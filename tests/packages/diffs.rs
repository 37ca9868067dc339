//! `mumt diff` on arrays, frames and TypeScript.

use crate::install::{npm, pip};
use crate::support::{Project, git};
use crate::verdicts::{SCIENCE, TYPESCRIPT};

/// The names of the functions that differ once each text is replaced in `file`.
fn differing(project: &Project, file: &str, edits: &[(&str, &str)]) -> Vec<String> {
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(project, step);
    }
    edits.iter().for_each(|(old, new)| project.replace(file, old, new));
    let report = project.run("diff --seed 1 --groups 100 --time 5m --format json").json();
    let differs =
        report["functions"].as_array().unwrap().iter().filter(|function| function["status"] == "differs");
    differs.map(|function| function["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_changed_array_or_frame_and_a_null_that_became_nan_differ() {
    let source = "import numpy as np, pandas as pd, polars as pl\n\
        def centre(xs: np.ndarray):\n    xs = xs.copy()\n    xs -= 1\n    return xs\n\
        def taxed(df: pd.DataFrame):\n    df = df.copy()\n    df['n'] = df['n'] * 2\n    return df\n\
        def share(df: pl.DataFrame):\n    return df.with_columns(share=(pl.col('n') / pl.col('n')).fill_nan(None))\n";
    let spec = "[functions]\ncentre = { python = 'prep.py:centre', params = ['xs: array(float(0, 9), [3])'] }\n\
        taxed = { python = 'prep.py:taxed', params = ['df: frame(record(n=int(0, 3)), 1, 4)'] }\n\
        share = { python = 'prep.py:share', params = ['df: frame(record(n=int(0, 3)), 1, 4)'] }\n";
    let packages = std::env::join_paths([pip(SCIENCE), pip("polars==2.2.0")]).unwrap();
    let project = Project::new(&[("prep.py", source), ("a.mumt.toml", spec)]).with("PYTHONPATH", packages);
    let edits = [(".copy()", ""), (".fill_nan(None)", "")];
    assert_eq!(differing(&project, "prep.py", &edits), ["centre", "taxed", "share"]);
}

#[test]
fn a_typescript_module_has_no_dirname() {
    let project = Project::new(&[
        ("package.json", "{\"type\": \"module\"}"),
        ("tsconfig.json", "{\"compilerOptions\": {\"module\": \"nodenext\", \"target\": \"es2022\"}}"),
        (
            "name.ts",
            "export function place(n: number): boolean {\n  return `${import.meta.dirname}${n}` !== '';\n}\n",
        ),
    ])
    .with("NODE_PATH", npm(TYPESCRIPT));
    assert_eq!(differing(&project, "name.ts", &[("import.meta.dirname", "__dirname")]), ["place"]);
}

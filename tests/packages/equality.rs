//! One equality, on the types of well-known packages.

use crate::install::{npm, pip};
use crate::support::differential::{Readable, expect_one_equality};
use crate::support::{Project, repository};
use crate::verdicts::SCIENCE;

fn with_packages(project: Project) -> Project {
    let packages = [pip(SCIENCE), pip("polars==2.2.0"), pip("networkx==3.6.1 pydantic==2.14.4")];
    project
        .with("PYTHONPATH", std::env::join_paths(packages.into_iter().chain([repository("python")])).unwrap())
}

#[test]
fn the_types_of_python_packages_equal_their_copies_and_nothing_changed() {
    let project = with_packages(Project::copy_of("tests/subjects/equality"));
    let makers =
        "numeric_array masked_array record_array polynomial numpy_generator pandas_frame pandas_series
        pandas_index timestamp polars_frame polars_series graph multi_digraph model lxml_element";
    expect_one_equality(&project, ("python", "packaged.py"), makers, &[("lxml_element", Readable::Partly)]);
}

#[test]
fn the_types_of_npm_packages_equal_their_copies_and_nothing_changed() {
    let packages = npm("moment@2.30.1 immutable@5.1.3 decimal.js@10.6.0");
    let project = Project::copy_of("tests/subjects/equality").with("NODE_PATH", packages);
    let makers = "moment moment_duration immutable_list immutable_map immutable_set immutable_record decimal";
    expect_one_equality(&project, ("node", "packaged.js"), makers, &[]);
}

#[test]
fn close_in_python_agrees_on_all_those_types() {
    let project = with_packages(Project::copy_of("tests/subjects/equality"));
    let mut python = std::process::Command::new("python3");
    let environment = project
        .command("")
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
        .collect::<Vec<_>>();
    let run: crate::support::Run =
        python.arg("-B").arg(project.path("closeness.py")).envs(environment).output().unwrap().into();
    assert_eq!(run.stdout, "database lazy_holder lxml_element\n", "{}", run.stderr);
}

#[test]
fn a_frame_equals_its_input_and_arrays_keep_their_types() {
    let source = "import numpy, pandas, polars
def copied(df: pandas.DataFrame): return df.copy()
def cloned(df: polars.DataFrame): return df.clone()
def shifted(df: pandas.DataFrame): return df.set_axis(df.index + 1)
def widened(df: pandas.DataFrame): return df.astype({'k': float})
def table(n): return pandas.DataFrame({'n': [float(n)], 'word': ['a']})
def later(n): return pandas.Series([1], index=[n])
def words(n): return numpy.array(['a'] * n)
def count(n): return numpy.int32(n)
def big(df: polars.DataFrame): return df.filter(df['k'] > 4)
def gap(n): return pandas.Timedelta(days=n)
def tick(n): return numpy.array([1_700_000_000 + n], 'M8[s]').astype('M8[ns]')
def nanos(n): return polars.Series([n]).cast(polars.Datetime('ns'))
def blank(n): return polars.Series([None if n == 1 else float('nan')], dtype=polars.Float64)
def ramp(n): return numpy.arange(n)
def kind(value): return type(value).__name__";
    let functions = ["copied", "cloned", "shifted", "widened", "big"]
        .map(|name| format!("{name} = {{ python = 'frames.py:{name}', params = ['df: rows'] }}"))
        .into_iter()
        .chain(
            ["table", "later", "words", "count", "gap", "tick", "nanos", "blank", "ramp"]
                .map(|name| format!("{name} = {{ python = 'frames.py:{name}', params = ['n: int(1, 9)'] }}")),
        );
    let spec = format!(
        "domains.rows = 'frame(record(k=int(0, 9), v=optional(float(1, 100))), 0, 3)'
        [functions]
        kind = {{ python = 'frames.py:kind' }}
        {}
        [relations]
        true_pandas = 'copied(df) == df ~= widened(df)'
        true_polars = 'cloned(df) == df'
        false_another_index = 'shifted(df) ~= df'
        false_another_type = 'widened(df) == df'
        true_written_rows = \"table(n) == [{{'word': 'a', 'n': n}}] != table(n % 9 + 1)\"
        false_an_index_always_counts = 'later(n) == later(1)'
        true_a_mask_as_an_argument = \"cloned(df).filter(cloned(df)['k'] > 4) == big(df)\"
        false_also_there = \"len(big(df).filter(big(df)['k'] > 6)) == 0\"
        true_masks_of_arrays = 'len(ramp(n)[~(ramp(n) > 2)]) == sum(ramp(n) <= 2) == min(n, 3) and (ramp(n) < n).all()'
        true_cells_and_masks_of_frames = \"table(n).iloc[0, 0] == n and (table(n)['n'] > 0).all() and len(table(n).iloc[:, 0]) == 1\"
        true_a_timedelta = 'gap(n) == timedelta(days=n)'
        false_times_in_nanoseconds = 'tick(n) ~= tick(1)'
        false_also_in_polars = 'nanos(n) == nanos(1)'
        false_nan_is_not_null = 'blank(n) == blank(1)'
        true_types = \"[kind(words(n)), kind(count(n))] == ['ndarray', 'int32'] and count(n) + 1 == n + 1\"",
        Vec::from_iter(functions).join("\n")
    );
    with_packages(Project::new(&[("frames.py", source), ("a.mumt.toml", &spec)]))
        .expect_named_verdicts(1, "--groups 30 --time 10m");
}

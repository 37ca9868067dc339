//! A frame's columns have the types of their domains, and a model's fields the bounds that it declares.

use crate::install::pip;
use crate::support::{Project, assert_has};
use crate::verdicts::SCIENCE;

const CODE: &str = "import pandas as pd
import polars as pl
def in_pandas(df: pd.DataFrame): return [str(it) for it in df.dtypes]
def in_polars(df: pl.DataFrame): return [str(it) for it in df.dtypes]
def cells(df: pl.DataFrame): return df.to_dicts()
def nested(n, sized: pl.DataFrame, several: list[pl.DataFrame], named: dict[str, pl.DataFrame]):
    return {str(df.dtypes) for df in [sized, *several, named['left']]}";

/// A domain, and the type of its column in pandas and in polars.
const COLUMNS: [[&str; 3]; 16] = [
    ["int(0, 9)", "int64", "Int64"],
    ["optional(int(0, 9))", "Int64", "Int64"],
    ["optional(float(0, 9))", "float64", "Float64"],
    ["one_of(1, 2.5)", "float64", "Float64"],
    ["optional(bool())", "boolean", "Boolean"],
    ["one_of('a', None)", "object", "String"],
    ["optional(bytes(0, 2))", "object", "Binary"],
    ["decimal(0, 9, 2)", "object", "Decimal(precision=38, scale=2)"],
    ["optional(date('2000-01-01', '2020-01-01'))", "datetime64[us]", "Date"],
    ["datetime('2000-01-01', '2020-01-01')", "datetime64[us]", "Datetime(time_unit='us', time_zone=None)"],
    [
        "optional(datetime('2000-01-01', '2020-01-01', zones=['Asia/Tokyo']))",
        "datetime64[us, Asia/Tokyo]",
        "Datetime(time_unit='us', time_zone='Asia/Tokyo')",
    ],
    [
        "datetime('2000-01-01', '2020-01-01', zones=['Asia/Tokyo', 'UTC'])",
        "datetime64[us, UTC]",
        "Datetime(time_unit='us', time_zone='UTC')",
    ],
    ["optional(duration(0, 99))", "timedelta64[us]", "Duration(time_unit='us')"],
    ["list(int(0, 9), 0, 2)", "object", "List(Int64)"],
    ["record(x=optional(text(0, 2)))", "object", "Struct({'x': String})"],
    ["either(int(0, 9), text(0, 2))", "object", "Object"],
];

fn packages() -> std::ffi::OsString {
    std::env::join_paths([pip(SCIENCE), pip("polars==2.2.0")]).unwrap()
}

fn project(spec: &str) -> Project {
    Project::new(&[("tables.py", CODE), ("a.mumt.toml", spec)]).with("PYTHONPATH", packages())
}

#[test]
fn a_column_has_the_type_of_its_domain_however_few_its_cells() {
    let fields = Vec::from_iter(COLUMNS.iter().enumerate().map(|(at, it)| format!("c{at}={}", it[0])));
    let [pandas, polars] = [1, 2].map(|library| COLUMNS.map(|it| it[library]));
    let spec = format!(
        "domains.table = \"frame(record({}), 0, 2)\"
        [functions]
        in_pandas = {{ python = 'tables.py:in_pandas', params = ['df: table'] }}
        in_polars = {{ python = 'tables.py:in_polars', params = ['df: table'] }}
        cells = {{ python = 'tables.py:cells', params = ['df: table'] }}
        [relations]
        pandas = '''in_pandas(df) == {pandas:?}'''
        polars = '''in_polars(df) == {polars:?}'''
        nothing_is_lost = 'cells(df) == df'",
        fields.join(", ")
    );
    assert_eq!(project(&spec).expect_all_hold("--groups 100 --jobs 1").len(), 3);
}

#[test]
fn frames_are_typed_inside_other_values_and_where_they_depend_on_a_parameter() {
    let spec = "domains.row = 'record(x=optional(float(0, 9)))'
        [functions.nested]
        python = 'tables.py:nested'
        params = ['n: int(0, 2)', 'sized: frame(row, 1, n)', 'several: list(frame(row, 0, 1), 0, 2)',
            'named: record(left=frame(row, 0, 1))']
        [relations]
        r = \"nested(n, sized, several, named) == {'[Float64]'}\"";
    project(spec).expect("holds", "--groups 100 --jobs 1");
}

#[test]
fn frames_that_a_release_saved_are_replayed() {
    Project::released("2-frames").with("PYTHONPATH", packages()).expect_replays("frames.mumt.toml");
}

#[test]
fn init_takes_the_bounds_of_pydantics_field_wherever_it_stands() {
    let source = "from decimal import Decimal
from typing import Annotated, Optional
from pydantic import BaseModel, Field, dataclasses, validate_call
class Line(BaseModel):
    qty: int = Field(ge=1, le=7)
    rebate: Optional[int] = Field(None, gt=0, lt=9)
    code: Annotated[Optional[str], Field(min_length=2, max_length=3)]
    price: Decimal = Field(ge=Decimal('0.5'), le=5)
@dataclasses.dataclass
class Box:
    width: int = Field(ge=2, le=4)
def cost(line: Line, box: Box) -> int: return line.qty * box.width
@validate_call
def fee(days: int = Field(ge=3, le=6)) -> int: return days";
    let project = Project::new(&[("shop.py", source)]).with("PYTHONPATH", pip("pydantic==2.14.4"));
    let draft = project.run("init shop.py --output -").stdout;
    for domain in [
        "qty=int(1, 7)",
        "rebate=optional(int(1, 8))",
        "code=optional(text(2, 3))",
        "price=decimal(0.5, 5, 2)",
        "width=int(2, 4)",
        "days: int(3, 6)",
    ] {
        assert_has(&draft, domain);
    }
}

#[test]
fn a_report_shows_frames_as_tables_and_names_the_row_that_differs() {
    let source = "import pandas as pd\ndef f(n): return pd.DataFrame({'qty': [1, n]}, index=['tea', 'milk'])";
    let project = Project::python(source, &crate::support::spec(&["n: int(0, 9)"], "f(n) == f(n + 1)"))
        .with("PYTHONPATH", pip(SCIENCE));
    assert_has(&project.run("check --no-explain --html out.html").stdout, r#"["milk"].qty: 0 against 1"#);
    assert_has(&project.read("out.html"), "milk&quot;</th>");
    project.replace("code.py", "'milk'])", "'milk']).astype('int32' if n % 2 else 'int64')[::1 - n % 2 * 2]");
    let shown = project.run("check --no-explain").stdout;
    ["[\"milk\"].qty", "the order of the rows", "the type of column \"qty\""]
        .iter()
        .for_each(|part| assert_has(&shown, part));
}

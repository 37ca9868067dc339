//! Code gets the imports and the globals that it has for its user.

use crate::support::{Project, assert_has, spec};

fn shop(spec_path: &str, location: &str) -> Project {
    let rest = spec(&["year: int(1901, 2095)"], "f(year + 4) == f(year)");
    Project::new(&[
        ("shop/__init__.py", ""),
        ("shop/calendar.py", "def isleap(year): return year % 5 == 0"),
        ("shop/logging.py", "import logging\nlog = logging.getLogger('shop')"),
        (
            "shop/days.py",
            "import calendar\nfrom shop.logging import log\ndef f(year): return calendar.isleap(year)",
        ),
        (spec_path, &format!("[functions.f]\npython = '{location}'\n{rest}")),
    ])
}

#[test]
fn a_module_of_a_package_hides_no_standard_module() {
    for (spec_path, location) in [
        ("a.mumt.toml", "shop/days.py:f"),
        ("shop/a.mumt.toml", "days.py:f"),
        ("shop/a.mumt.toml", "shop.days:f"),
    ] {
        shop(spec_path, location).expect("holds", "--groups 50");
    }
}

#[test]
fn a_module_of_a_package_cannot_import_its_neighbour_by_a_bare_name() {
    let project = shop("a.mumt.toml", "shop/days.py:f");
    project.write("shop/rates.py", "");
    project.replace("shop/days.py", "import calendar", "import calendar, rates");
    assert_has(&project.refusal("check"), "No module named 'rates'");
}

#[test]
fn javascript_has_the_globals_of_a_real_program() {
    let globals = "JSON.stringify(Object.getOwnPropertyNames(globalThis).sort())";
    for (file, export) in [("code.mjs", "export const f"), ("code.cjs", "exports.f")] {
        let project = Project::new(&[("real.mjs", &format!("console.log({globals})"))]);
        let real = std::process::Command::new("node").arg(project.path("real.mjs")).output().unwrap().stdout;
        let real = String::from_utf8(real).unwrap();
        project.write(
            file,
            format!("{export} = (n) => JSON.parse({globals}).filter((it) => !{real}.includes(it));"),
        );
        let rest = spec(&["n: int(0, 9)"], "f(n) == []");
        project.write("a.mumt.toml", format!("[functions.f]\nnode = '{file}:f'\n{rest}"));
        project.expect("holds", "--groups 5");
    }
}

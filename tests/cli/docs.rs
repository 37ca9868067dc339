//! The docs do not drift from the product.

use crate::support::{Project, assert_has, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

#[test]
fn the_readmes_command_and_spec_run() {
    let readme = read("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let command = command.split('#').next().unwrap();
    let project = Project::example("triangle");
    let run = project.run(&command.replace("examples/triangle", "."));
    assert_has(&run.stdout, "7 hold");
    project.write("triangle.mumt.toml", blocks(&readme, "toml")[0]);
    project.expect_all_hold("--groups 100");
}

#[test]
fn the_architecture_page_names_files_that_exist() {
    let page = read("ARCHITECTURE.md");
    let paths: Vec<&str> = page.split('`').skip(1).step_by(2).filter(|it| it.starts_with("src/")).collect();
    assert!(paths.len() > 10);
    paths.iter().for_each(|path| assert!(repository(path).exists(), "{path}"));
}

//! The docs do not drift from the product.

use crate::support::server::{Server, reply};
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
fn the_spec_on_objects_holds() {
    let project = Project::copy_of("tests/subjects/objects");
    project.write("a.mumt.toml", blocks(&read("docs/objects.md"), "toml")[0]);
    project.expect_all_hold("--groups 40");
}

#[test]
fn the_architecture_page_names_files_that_exist() {
    let page = read("ARCHITECTURE.md");
    let paths: Vec<&str> = page.split('`').skip(1).step_by(2).filter(|it| it.starts_with("src/")).collect();
    assert!(paths.len() > 10);
    paths.iter().for_each(|path| assert!(repository(path).exists(), "{path}"));
}

fn pages() -> Vec<String> {
    let docs = repository("docs")
        .read_dir()
        .unwrap()
        .flatten()
        .map(|it| format!("docs/{}", it.file_name().display()));
    let folders = [
        "examples",
        "workers",
        "src/diff",
        "src/discover",
        "src/init",
        "src/reader",
        "src/rounding",
        "src/score",
    ];
    let others = folders.map(|folder| format!("{folder}/README.md"));
    docs.filter(|it| it.ends_with(".md")).chain(others).chain(["README.md".into()]).collect()
}

/// Runs a script in the project, with this build as `mumt`. Exit code 1 is a finding, and so no fault of the page's.
fn run_script(project: &Project, script: &str) {
    let script = format!("set -e\nmumt() {{ \"$MUMT\" \"$@\" || test $? = 1; }}\n{script}");
    let mut shell = std::process::Command::new("bash");
    shell
        .args(["-c", &script])
        .env("MUMT", env!("CARGO_BIN_EXE_mumt"))
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let output = shell.current_dir(project.path("")).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_commands_on_every_page_run() {
    let wsdl = r#"<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/"><message name="m"/>
        <portType name="P"><operation name="transfer"><input message="m"/></operation></portType>
        <binding name="B" type="P"><s:binding/><operation name="transfer"/></binding></definitions>"#;
    let (server, mut count) = (Server::new(move |_| reply("200 OK", wsdl)), 0);
    for page in pages() {
        for block in blocks(&read(&page), "sh").into_iter().filter(|block| block.starts_with("mumt ")) {
            let project = Project::example(if page == "README.md" { "fee" } else { "triangle" });
            project.write("formulas.txt", "1 + 2");
            project.write("openapi.yaml", "{\"openapi\": \"3.0.0\", \"paths\": {\"/a\": {\"get\": {}}}}");
            run_script(&project, &block.replace("http://localhost:8000", &server.url));
            count += 1;
        }
    }
    assert!(count >= 6, "{count}");
}

#[test]
fn the_workflows_commands_run() {
    let (page, project) = (read("docs/ci.md"), Project::example("triangle"));
    let steps: Vec<&str> = page.lines().filter_map(|line| line.trim().strip_prefix("- run: mumt")).collect();
    let shard = steps[0].replace("${{ github.run_id }}", "12345678901").replace("${{ matrix.shard }}", "$k");
    run_script(
        &project,
        &format!(
            "for k in 1 2 3 4; do mumt {shard}; mkdir -p shards/$k; mv shard.json shards/$k; done; mumt {}",
            steps[1]
        ),
    );
    assert_has(&project.read("mumt.html"), "Relations that hold");
}

#[test]
fn every_flag_and_link_on_a_page_exists() {
    let project = Project::new(&[]);
    let commands = [
        "init", "discover", "diff", "check", "score", "expr", "design", "merge", "failures", "cases",
        "catalog", "replay", "brief", "skill",
    ];
    let help = commands.map(|command| project.run(&format!("{command} --help")).stdout).concat()
        + "--junitxml --mumt-groups --mumt-time --mumt-seed";
    let guides = repository("docs/guides").read_dir().unwrap().flatten();
    for page in
        pages().into_iter().chain(guides.map(|it| format!("docs/guides/{}", it.file_name().display())))
    {
        let text = read(&page);
        for flag in text.split("`--").skip(1).filter_map(|rest| rest.split([' ', '`']).next()) {
            assert!(help.contains(&format!("--{flag}")), "{page}: --{flag}");
        }
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|it| !it.contains(':'))
        {
            assert!(repository(&page).with_file_name("").join(link).exists(), "{page}: {link}");
        }
    }
}

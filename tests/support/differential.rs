//! The differential test of equality, on the makers of values in `tests/subjects/equality`.

use super::Project;

/// What is asked of each type. `again` is the same maker under another name, so its value is a copy.
const CLAIMS: [(&str, &str); 5] = [
    ("copy", "NAME(seed, 0) == NAME_again(seed, 0) ~= NAME(seed, 0)"),
    ("copy_in_collections", "same_items([NAME(seed, 0)], [NAME_again(seed, 0)])"),
    ("change", "NAME(seed, change) != NAME(seed, 0)"),
    ("change_approximately", "not NAME(seed, change) ~= NAME(seed, 0)"),
    ("change_in_collections", "len({NAME(seed, change), NAME(seed, 0)}) == 2"),
];

/// No changed value may equal the original, and no copy differ from it. Gives the claims that could not be judged.
#[track_caller]
pub fn unknown_claims(project: &Project, (runtime, file): (&str, &str), makers: &str) -> Vec<String> {
    let (mut functions, mut relations) = (String::new(), String::new());
    for maker in makers.split_whitespace() {
        for name in [maker.to_string(), format!("{maker}_again")] {
            let params = "['seed: int(1, 999)', 'change: int(0, 9)']";
            functions += &format!("{name} = {{ {runtime} = '{file}:{maker}', params = {params} }}\n");
        }
        for (claim, holds) in CLAIMS {
            let vars = if holds.contains("change") { ", 'change: int(1, 9)'" } else { "" };
            let holds = holds.replace("NAME", maker);
            relations +=
                &format!("{maker}_{claim} = {{ holds = '{holds}', vars = ['seed: int(1, 999)'{vars}] }}\n");
        }
    }
    project.write("types.mumt.toml", format!("[functions]\n{functions}[relations]\n{relations}"));
    let reports = project.check("--groups 30 --time 10m");
    let wrong = reports.iter().filter(|it| it["status"] != "holds" && it["status"] != "untested");
    let wrong: Vec<String> = wrong
        .map(|it| format!("{} {} {} {}", it["name"], it["status"], it["message"], it["counterexample"]))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    let unknown = reports.iter().filter(|it| it["status"] == "untested");
    unknown
        .inspect(|it| super::assert_has(it["message"].as_str().unwrap(), "cannot read"))
        .map(|it| it["name"].as_str().unwrap().into())
        .collect()
}

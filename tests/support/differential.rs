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

/// How much of a type's state mumt can read.
#[derive(Clone, Copy)]
pub enum Readable {
    /// Enough to see each change, but not to prove a copy equal.
    Partly,
    Nothing,
}

/// No changed value may equal the original, and no copy differ from it. Each claim must hold, but for those that
/// the `unread` makers leave untested.
#[track_caller]
pub fn expect_one_equality(
    project: &Project,
    (runtime, file): (&str, &str),
    makers: &str,
    unread: &[(&str, Readable)],
) {
    let (mut functions, mut relations, mut statuses) = (String::new(), String::new(), Vec::new());
    for maker in makers.split_whitespace() {
        for name in [maker.to_string(), format!("{maker}_again")] {
            let params = "['seed: int(1, 999)', 'change: int(0, 9)']";
            functions += &format!("{name} = {{ {runtime} = '{file}:{maker}', params = {params} }}\n");
        }
        for (claim, holds) in CLAIMS {
            let is_of_change = holds.contains("change");
            statuses.push(match unread.iter().find(|(name, _)| *name == maker) {
                Some((_, Readable::Partly)) if is_of_change => "holds",
                Some(_) => "untested",
                None => "holds",
            });
            let vars = if is_of_change { ", 'change: int(1, 9)'" } else { "" };
            let holds = holds.replace("NAME", maker);
            relations +=
                &format!("{maker}_{claim} = {{ holds = '{holds}', vars = ['seed: int(1, 999)'{vars}] }}\n");
        }
    }
    project.write("types.mumt.toml", format!("[functions]\n{functions}[relations]\n{relations}"));
    let reports = project.check("--groups 30 --time 10m");
    assert_eq!(reports.len(), statuses.len());
    for (report, status) in reports.iter().zip(statuses) {
        assert_eq!(report["status"], status, "{report:#}");
        if status == "untested" {
            super::assert_has(report["message"].as_str().unwrap(), "cannot read");
        }
    }
}

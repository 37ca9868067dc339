//! What discovery writes for a real package passes `check` on other seeds.

use crate::install::pip;
use crate::support::Project;

#[test]
fn what_is_written_for_isodate_passes_on_other_seeds() {
    let project = Project::new(&[]).with("PYTHONPATH", pip("isodate==0.7.2"));
    project.discover("isodate --write --only parse_tzinfo --only strftime");
    for seed in 2..=4 {
        project.expect_all_hold(&format!("--seed {seed}"));
    }
}

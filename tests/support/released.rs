//! The folders of `tests/released`, each as a release left it. `stored` is its `.mumt`.

use serde_json::Value as Json;

use super::Project;

impl Project {
    pub fn released(folder: &str) -> Self {
        let project = Self::copy_of(&format!("tests/released/{folder}"));
        std::fs::rename(project.path("stored"), project.path(".mumt")).unwrap();
        project
    }

    /// Each failure of `report.json` is replayed with its values, and is reported with all the keys that it had.
    #[track_caller]
    pub fn expect_replays(&self, spec: &str) {
        let then: Json = serde_json::from_str(&self.read("report.json")).unwrap();
        let now = self
            .run(&format!("check {spec} --groups 1 --seed 99 --jobs 1 --no-explain --format json"))
            .json();
        let [then, now] = [&then, &now].map(|report| report["relations"].as_array().unwrap());
        assert_eq!(now.len(), then.len());
        assert!(then.iter().any(|relation| relation["status"] == "violated"), "nothing was saved");
        for (then, now) in then.iter().zip(now) {
            assert_eq!(now["status"], then["status"], "{now:#}");
            assert_eq!(now["counterexample"]["vars"], then["counterexample"]["vars"]);
            assert_eq!(now["replayed"], then["status"] == "violated", "{now:#}");
            for (then, now) in [(then, now), (&then["counterexample"], &now["counterexample"])] {
                let mut keys = then.as_object().into_iter().flat_map(|fields| fields.keys());
                assert_eq!(keys.find(|key| now.get(key).is_none()), None);
            }
        }
    }
}

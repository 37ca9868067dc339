use super::*;

/// Each line is one that the debug log wrote: a candidate, its ruling, and the evidence.
fn recorded() -> Vec<(&'static str, Evidence)> {
    let entry = |line: &'static str| {
        let start = line.find(" on {").expect("a line ends with evidence");
        (&line[..start], serde_json::from_str(&line[start + " on".len()..]).expect(line))
    };
    include_str!("recorded.txt").lines().map(entry).collect()
}

fn suspects() -> Vec<Partial> {
    let is_suspect = |evidence: &Evidence| matches!(weigh(evidence), Ruling::Ends(Fate::Suspect(..)));
    let partial = |(_, evidence)| match evidence {
        Evidence::Partial(partial) => Some(partial),
        _ => None,
    };
    let found: Vec<Partial> =
        recorded().into_iter().filter(|(_, evidence)| is_suspect(evidence)).filter_map(partial).collect();
    assert!(found.len() >= 5);
    found
}

#[test]
fn recorded_evidence_gets_its_recorded_ruling() {
    assert!(recorded().len() > 30);
    for (said, evidence) in recorded() {
        let ruling = weigh(&evidence);
        assert!(said.ends_with(&format!(": {ruling:?}")), "{said}, but now {ruling:?}");
    }
}

#[test]
fn no_suspect_is_left_once_its_evidence_is_taken_away() {
    type Weakening = fn(&mut Partial);
    let weakenings: [(&str, Weakening); 4] = [
        ("another suspect has the same cause", |evidence| evidence.has_known_cause = true),
        ("no failure was seen", |evidence| evidence.surveys.as_mut().unwrap().failures = 0),
        ("too few groups were judged", |evidence| evidence.surveys.as_mut().unwrap().mixed = None),
        ("it fails only on guessed inputs that are odd", |evidence| {
            evidence.inputs = Inputs::Guessed;
            evidence.surveys.as_mut().unwrap().has_ordinary_failure = false;
        }),
    ];
    for (case, weaken) in weakenings {
        for mut evidence in suspects() {
            weaken(&mut evidence);
            let ruling = partial::weigh(&evidence);
            assert!(!matches!(ruling, Ruling::Ends(Fate::Suspect(..))), "{case}: {evidence:?}");
        }
    }
}

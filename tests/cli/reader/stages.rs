//! From a reply to suspects, questions and relations in a spec.

use super::*;
use crate::support::assert_has;

#[test]
fn a_failure_with_a_verdict_and_a_quotation_is_a_suspect() {
    let server = scripted(proposal(&[BETWEEN, OF_TWO]), BUG);
    let project = median(&server);
    let run = read(&project, "code.py:median");
    let report = run.json();
    assert_eq!((run.code, statuses(&report)), (1, vec![("between", "holds"), ("of_two", "suspect")]));
    let suspect = of_model(&report, "relations").into_iter().find(|(name, _)| *name == "of_two").unwrap().1;
    assert_eq!(suspect["why"], "\"the mean of the two middle values\"");
    let [first, review] = prompts(&server).try_into().unwrap();
    for part in ["The list must not be empty.", "return sorted(xs)[len(xs) // 2]", "# The language"] {
        assert_has(&first, part);
    }
    assert_has(&review, "1. `of_two` fails");
    assert_has(&review, "median([0, 1]) = 1");
    let shown =
        project.run("discover code.py:median --model openai:mock --operators permute --html page.html");
    for view in [shown.stdout, project.read("page.html")] {
        assert_has(&view, "the mean of the two middle values");
        assert_has(&view, "it takes the upper");
    }
}

#[test]
fn a_failure_without_a_verdict_or_evidence_is_only_a_question() {
    let verdicts = [
        "",
        "[verdicts]\n1 = { verdict = 'bug', reason = 'it looks wrong' }\n",
        "[verdicts]\n1 = { verdict = 'bug', quote = 'the average of both central items' }\n",
        "[verdicts]\n1 = { verdict = 'bug', quote = 'return sorted(xs)[len(xs) // 2]' }\n",
        "[verdicts]\n1 = { verdict = 'bug', law = 'common sense' }\n",
        "[verdicts]\n1 = { verdict = 'bug', standard = 'None' }\n",
        "[verdicts]\n1 = { verdict = 'unsure', quote = 'the mean of the two middle values' }\n",
    ];
    for verdict in verdicts {
        let server = scripted(proposal(&[OF_TWO]), verdict);
        let run = read(&median(&server), "code.py:median");
        assert_eq!(statuses(&run.json()), [("of_two", "question")], "{verdict}");
        assert_eq!(run.code, 0, "{verdict}");
    }
}

#[test]
fn a_relation_that_asks_too_much_is_mended_or_dropped() {
    let empty = "empty = { holds = 'median(ys) <= 50', vars = ['ys: list(int(0, 9), 0, 3)'] }\n";
    let odd = "first = { holds = 'median(xs) == xs[0]' }\n";
    let review = "[verdicts]\n1 = 'invalid input'\n2 = { verdict = 'never promised' }\n\
        [relations]\nempty = { holds = 'median(ys) <= 50', vars = ['ys: list(int(0, 9), 1, 3)'] }\n";
    let server = scripted(proposal(&[empty, odd]), review);
    let run = read(&median(&server), "code.py:median");
    assert_eq!((run.code, statuses(&run.json())), (0, vec![("empty", "holds")]));
}

#[test]
fn mistakes_and_empty_passes_go_back_at_most_twice() {
    let slips = [
        "misspelt = 'medain(xs) > -99'\n",
        "unclosed = { holds = 'median(xs) > -99 }\n",
        "vacuous = { holds = 'median(xs) > 0', when = 'len(xs) > 99' }\n",
        "elsewhere = { holds = 'len(ys) > 0', vars = ['ys: list(bool(), 1, 2)'] }\n",
    ];
    let server =
        scripted(proposal(&[&slips.concat(), BETWEEN]), "[relations]\nmisspelt = 'median(xs) > -99'\n");
    let report = read(&median(&server), "code.py:median").json();
    assert_eq!(statuses(&report), [("between", "holds"), ("misspelt", "holds")]);
    let [_, second, third] = prompts(&server).try_into().unwrap();
    for part in ["medain", "this is not TOML", "`vacuous`: untested", "`elsewhere`: "] {
        assert_has(&second, part);
    }
    assert!(!third.contains("medain"));
    assert_has(&report["notes"].to_string(), "`vacuous`");
}

#[test]
fn an_entry_that_only_lacks_a_broken_one_is_not_blamed() {
    let first = proposal(&[BETWEEN]).replace("int(-50, 50)", "integer(-50, 50)");
    let server = scripted(first, "");
    read(&median(&server), "code.py:median");
    assert_has(&prompts(&server)[1], "`between`: it needs `median`");
}

#[test]
fn failures_on_the_same_calls_are_one_suspect() {
    let again = OF_TWO.replace("of_two", "doubled").replace("== (a + b) / 2", "* 2 == a + b");
    let verdicts = format!("{BUG}2 = {{ verdict = 'bug', law = 'definition' }}\n");
    let server = scripted(proposal(&[OF_TWO, &again]), &verdicts);
    assert_eq!(statuses(&read(&median(&server), "code.py:median").json()), [("of_two", "suspect")]);
}

#[test]
fn a_bug_stays_a_suspect_when_the_reply_narrows_what_showed_it() {
    let halves = "halves = { holds = 'median(xs) == -median([-x for x in xs])' }\n";
    let narrowings = [
        DECLARATION.replace("1, 8", "1, 1"),
        format!("[relations]\n{}", halves.replace(" }", ", when = 'len(xs) % 2 == 1' }")),
    ];
    for narrowing in narrowings {
        let server = scripted(proposal(&[halves, BETWEEN]), &format!("{BUG}{narrowing}"));
        let run = read(&median(&server), "code.py:median");
        assert_eq!((run.code, statuses(&run.json())), (1, vec![("between", "holds"), ("halves", "suspect")]));
    }
}

#[test]
fn a_verdict_may_go_by_the_name_of_its_relation() {
    let server = scripted(proposal(&[OF_TWO]), &BUG.replace("1 =", "of_two ="));
    assert_eq!(statuses(&read(&median(&server), "code.py:median").json()), [("of_two", "suspect")]);
}

#[test]
fn a_call_that_never_ends_goes_back_as_a_failure() {
    let source = MEDIAN.replace("    return", "    while len(xs) == 3:\n        pass\n    return");
    let server = scripted(proposal(&[BETWEEN]), "");
    let project = served_by(Project::new(&[("code.py", &source)]), &server);
    assert_eq!(statuses(&read(&project, "code.py:median").json()), [("between", "question")]);
}

#[test]
fn lines_that_never_ran_go_back() {
    let source = MEDIAN.replace(
        "    return",
        "    if len(xs) > 20:\n        xs = list(xs)\n        xs.sort()\n        half = len(xs) // 2\n        return xs[half]\n    return",
    );
    let server = scripted(proposal(&[BETWEEN]), "");
    read(&served_by(Project::new(&[("code.py", &source)]), &server), "code.py:median");
    let review = prompts(&server).remove(1);
    assert_has(review.split("## Lines that never ran").nth(1).unwrap(), "half = len(xs) // 2");
}

#[test]
fn what_is_written_or_accepted_is_a_plain_spec_that_needs_no_model() {
    let reference = "like_stdlib = { holds = 'median(xs) == median_high(xs)' }\n";
    let first = proposal(&[BETWEEN, OF_TWO, reference])
        .replace("[relations]", "median_high = { python = 'statistics:median_high' }\n[relations]");
    let server = scripted(first, BUG);
    let project = median(&server);
    assert_eq!(read(&project, "code.py:median --write --accept of_two").code, 0);
    server.take();
    let checked = project.run("check --format json").json();
    let status_of = |name: &str| {
        let relations = checked["relations"].as_array().unwrap();
        relations.iter().find(|relation| relation["name"] == name).unwrap()["status"].clone()
    };
    assert_eq!(["between", "like_stdlib", "of_two"].map(status_of), ["holds", "holds", "violated"]);
    assert_eq!(project.run("check --only of_two").code, 0);
    assert!(server.take().is_empty());
    assert_eq!(statuses(&read(&project, "code.py:median").json()), []);
}

#[test]
fn a_dismissed_suspect_stays_away_and_one_that_is_kept_replays() {
    let server = scripted(proposal(&[BETWEEN, OF_TWO]), BUG);
    let project = median(&server);
    read(&project, "code.py:median");
    assert_has(&project.run("replay of_two").stdout, "median([0, 1])");
    assert_eq!(read(&project, "code.py:median --dismiss of_two").code, 0);
    assert_eq!(statuses(&read(&project, "code.py:median").json()), [("between", "holds")]);
}

#[test]
fn the_domains_of_the_users_spec_are_left_as_they_are() {
    let server = scripted(proposal(&[BETWEEN]), "");
    let project = median(&server);
    let own =
        "# mine\n[functions.median]\npython = 'code.py:median'\nparams = ['xs: list(int(0, 3), 1, 3)']\n";
    project.write("a.mumt.toml", own);
    read(&project, "a.mumt.toml --write");
    assert_has(&project.read("a.mumt.toml"), own);
    assert_has(&project.read("a.mumt.toml"), "list(int(-50, 50), 1, 8)");
    project.expect_all_hold("");
}

#[test]
fn only_the_further_relations_that_kill_more_mutants_are_kept() {
    let source = "def fee(n: int):\n    \"\"\"Three for each item, and five for the order.\"\"\"\n    return 3 * n + 5\n";
    let weak = "[functions]\nfee = { python = 'code.py:fee', params = ['n: int(0, 99)'], validate = false }\n\
        [relations]\ngrows = 'fee(n + 1) > fee(n)'\n";
    let more = "[relations]\nexact = 'fee(n) == 3 * n + 5'\nidle = 'fee(n + 2) > fee(n)'\n";
    let server = scripted(fenced(weak), more);
    let project = served_by(Project::new(&[("code.py", source)]), &server);
    let report = read(&project, "code.py:fee --score --write").json();
    let names = Vec::from_iter(statuses(&report).into_iter().map(|(name, _)| name));
    assert!(names.contains(&"exact") && !names.contains(&"idle"), "{names:?}");
    assert_has(&prompts(&server)[1], "# Faults that were missed");
    assert_has(&project.run("score").stdout, "100");
}

#[test]
fn a_folder_lists_the_prompts_that_lack_a_reply_and_goes_on_when_they_have_one() {
    let project = Project::new(&[("code.py", MEDIAN)]);
    let mut replies = [proposal(&[BETWEEN, OF_TWO]), fenced(BUG)].into_iter();
    let run = loop {
        let run = read(&project, "code.py:median --model folder:asked --write");
        if run.code != 3 {
            break run;
        }
        assert!(!project.path("median.mumt.toml").exists());
        let path = run.json()["model"]["missing"][0].as_str().unwrap().to_string();
        assert_has(&run.stderr, &path);
        let reply = if is_about_laws(&project.read(&path)) { fenced("") } else { replies.next().unwrap() };
        // As a chat window and an editor on Windows would save it.
        project
            .write(&path.replace(".prompt.", ".reply."), format!("\u{feff}{}", reply.replace('\n', "\r\n")));
    };
    assert_eq!((run.code, statuses(&run.json())), (1, vec![("between", "holds"), ("of_two", "suspect")]));
}

#[test]
fn a_program_gets_the_prompt_as_its_input_and_the_key_too() {
    let script = format!(
        "import os, sys\nassert 'The middle value' in sys.stdin.read() and os.environ['OPENAI_API_KEY'] == sys.argv[1]\nprint({:?})",
        proposal(&[BETWEEN])
    );
    let project = Project::new(&[("code.py", MEDIAN), ("my model.py", &script)]).with("OPENAI_API_KEY", KEY);
    let run_with = |key: &str| -> Run {
        let mut command =
            project.command("discover code.py:median --operators permute --format json --model");
        command.arg(format!("command:python3 'my model.py' {key}")).output().unwrap().into()
    };
    assert_eq!(statuses(&run_with(KEY).json()), [("between", "holds")]);
    let failed = run_with("another");
    assert_ne!(failed.code, 0);
    assert_has(&(failed.stdout + &failed.stderr), "AssertionError");
}

#[test]
fn nonsense_ends_in_a_message_and_no_suspect() {
    let server = model(|_| "The median is a very good number.".into());
    let run = read(&median(&server), "code.py:median");
    assert_eq!((run.code, statuses(&run.json())), (2, vec![]));
    assert_has(&run.stderr, "the model gave no usable relation");
    assert_has(&run.json()["notes"].to_string(), "no fenced `toml` block");
}

//! The designer's one page, and its scripts.

use std::path::Path;

use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::report::html::STYLE;

const TABS: [(&str, &str); 4] =
    [("design", "Design"), ("editor", "Editor"), ("review", "Review"), ("run", "Run")];

/// The modules that `page.js` imports, by their paths.
pub const SCRIPTS: [(&str, &str); 5] = [
    ("/base.js", include_str!("base.js")),
    ("/editor.js", include_str!("editor.js")),
    ("/jobs.js", include_str!("jobs.js")),
    ("/spec.js", include_str!("spec.js")),
    ("/steps.js", include_str!("steps.js")),
];

/// Where a job shows its progress, and then its result.
fn job(id: &str) -> Markup {
    html! {
        div.job id=(id) {
            div.working hidden {
                progress aria-label="Progress" {} span role="status" {} button type="button" { "Cancel" }
            }
            div.result {}
        }
    }
}

fn step(number: usize, id: &str, title: &str, more: Markup) -> Markup {
    html! { fieldset.card.step { legend { span.count { (number) } (title) } div.options id=(id) {} (more) } }
}

fn field(name: &str, label: &str, example: &str, rows: usize) -> Markup {
    let (id, mistakes) = (format!("edit-{name}"), format!("mistakes-{name}"));
    html! {
        div.field {
            label for=(id) { (label) }
            @if rows == 0 {
                input id=(id) type="text" placeholder=(example) spellcheck="false"
                    autocomplete="off" aria-describedby=(mistakes);
            }
            @else {
                textarea id=(id) rows=(rows) placeholder=(example) spellcheck="false"
                    autocapitalize="off" aria-describedby=(mistakes) {}
            }
            div.mistakes id=(mistakes) aria-live="polite" {}
        }
    }
}

fn design() -> Markup {
    html! {
        div.field.inline { label for="function" { "Function" } select #function {} }
        (job("menu-job"))
        div.steps #steps hidden {
            (step(1, "operators", "Operator", html! {}))
            (step(2, "inputs", "Input parameters", html! {}))
            (step(3, "outputs", "Output", html! {}))
            (step(4, "rules", "Output relation", html! {
                div.field.inline #k-field hidden { label for="k" { "k =" } input #k type="text" value="2" size="6"; }
            }))
        }
        div.card #composed hidden {
            pre.equation #equation aria-live="polite" {}
            div.actions {
                div.field.inline {
                    label for="design-name" { "Name" } input #design-name type="text" spellcheck="false";
                }
                button.primary #design-save type="button" { "Add to the spec" }
                button #design-edit type="button" { "Open in the editor" }
                span.outcome #design-outcome role="status" {}
            }
        }
        (job("design-job"))
    }
}

fn editor() -> Markup {
    html! {
        div.split {
            div.card {
                (field("name", "Name", "scale", 0))
                p.quiet #from-catalog hidden { "This relation is the catalog's. Saving adds yours to the spec, where it takes the catalog's place." }
                p.quiet #from-seeds hidden { "This relation compares results with those in a seeds file. To change it, edit that file." }
                (field("holds", "Holds", "f(2 * x) ~= 2 * f(x)", 3))
                (field("when", "When (optional)", "x != 0", 2))
                div.pair {
                    (field("vars", "Variables, one on a line", "k: float(0.5, 4)", 2))
                    (field("lets", "Named values (let), one on a line", "base = f(x)", 2))
                    (field("rel_tol", "Relative tolerance", "1e-9", 0))
                    (field("abs_tol", "Absolute tolerance", "0", 0))
                }
                div.actions {
                    button #edit-try type="button" { "Try it" }
                    button.primary #edit-save type="button" { "Add to the spec" }
                    button #edit-new type="button" { "Start afresh" }
                    button #edit-discard type="button" hidden { "Discard changes" }
                    button #edit-remove type="button" hidden { "Remove" }
                    span.outcome #edit-outcome role="status" {}
                }
                table.sides #clashes hidden {
                    caption { "You and the file both changed these. The fields above now have yours; edit them, and save." }
                    thead { tr { th { "Field" } th { "In the file" } th { "Yours" } } }
                    tbody #clash-rows {}
                }
                div.actions #conflict hidden {
                    span { "This relation has changed in the file since you opened it." }
                    button #edit-rebase type="button" { "Apply my changes to it" }
                    button #edit-reload type="button" { "Take the file's version" }
                }
            }
            nav.card aria-labelledby="in-spec" {
                h4 #in-spec { "In the spec" } div.options #relations {}
                div #unsaved hidden { h4 { "Not saved" } div.options #drafts {} }
            }
        }
        (job("edit-job"))
    }
}

pub fn page(spec: &Path, nonce: &str, token: &str) -> Markup {
    // An import cannot send a header, so its address has the token.
    let imports = IndexMap::from(SCRIPTS.map(|(path, _)| (path, format!("{path}?token={token}"))));
    let import_map = serde_json::to_string(&IndexMap::from([("imports", imports)])).unwrap_or_default();
    let views = [
        design(),
        editor(),
        html! {
            div.card.actions {
                button.primary #discover type="button" { "Discover relations" }
                span.quiet { "Suspects come first: relations that nearly hold, and so may show a bug." }
            }
            (job("review-job"))
        },
        html! {
            div.card.actions {
                button.primary #check type="button" { "Check" } button #score type="button" { "Score" }
                span.quiet { "Check the spec's relations, or score them on seeded faults." }
            }
            (job("run-job"))
        },
    ];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { "mumt design: " (spec.display()) }
                style { (PreEscaped(STYLE)) (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header.top { h1 { span.brand { "mumt" } " design" } span.quiet { (spec.display()) } }
                main {
                    div.tabs role="tablist" aria-label="Views" {
                        @for (id, title) in TABS {
                            button type="button" role="tab" id={ "tab-" (id) } aria-controls=(id) { (title) }
                        }
                    }
                    pre.notice.bad #trouble role="alert" hidden {}
                    button.retry #reload type="button" hidden { "Read the spec again" }
                    p.notice #read-only hidden { "The spec is read-only. You can try relations here, but not save them." }
                    @for ((id, _), view) in TABS.iter().zip(views) {
                        section id=(id) role="tabpanel" aria-labelledby={ "tab-" (id) } hidden { (view) }
                    }
                }
                script type="importmap" nonce=(nonce) { (PreEscaped(import_map)) }
                script type="module" nonce=(nonce) { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

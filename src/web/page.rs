//! The designer's one page, with its style and script inside it.

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::report::html::STYLE;

const TABS: [(&str, &str); 4] =
    [("design", "Design"), ("editor", "Editor"), ("review", "Review"), ("run", "Run")];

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
                (field("holds", "Holds", "f(2 * x) ~= 2 * f(x)", 3))
                (field("when", "When (optional)", "x != 0", 0))
                div.pair {
                    (field("vars", "Variables, one on a line", "k: float(0.5, 4)", 2))
                    (field("lets", "Names, one on a line", "base = f(x)", 2))
                    (field("rel_tol", "Relative tolerance", "1e-9", 0))
                    (field("abs_tol", "Absolute tolerance", "0", 0))
                }
                div.actions {
                    button #edit-try type="button" { "Try it" }
                    button.primary #edit-save type="button" { "Add to the spec" }
                    button #edit-new type="button" { "Start afresh" }
                    span.outcome #edit-outcome role="status" {}
                }
            }
            nav.card aria-labelledby="in-spec" { h4 #in-spec { "In the spec" } div.options #relations {} }
        }
        (job("edit-job"))
    }
}

pub fn page(spec: &Path, nonce: &str) -> Markup {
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
                    @for ((id, _), view) in TABS.iter().zip(views) {
                        section id=(id) role="tabpanel" aria-labelledby={ "tab-" (id) } hidden { (view) }
                    }
                }
                script type="module" nonce=(nonce) { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

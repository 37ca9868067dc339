//! Finds the declarations that a name stands for, through scopes, imports and exports.
//!
//! A name may have several: overloads, the parts of an interface, or a class and a namespace.

use std::collections::HashSet;

use super::files::Files;
use crate::languages::reading::Syntax;
use crate::sorting::Sorting;

/// Chains of imports and aliases are followed this far.
const MOST_STEPS: usize = 5000;
const MOST_DEPTH: usize = 40;

/// What `a.b.c` means where `at` stands.
pub fn visible<'a>(files: &'a Files, at: Syntax<'a>, path: &str) -> Vec<Syntax<'a>> {
    Lookup::new(files).visible(at, path)
}

/// What a module offers as `a.b.c`.
pub fn exported<'a>(files: &'a Files, module: Syntax<'a>, path: &str) -> Vec<Syntax<'a>> {
    Lookup::new(files).follow(vec![module], path.split('.'))
}

/// A class and those that it extends, the nearest first.
pub fn lineage<'a>(files: &'a Files, class: Syntax<'a>) -> Vec<Syntax<'a>> {
    let base = |class: &Syntax<'a>| {
        let name = class.child("class_heritage")?.child("extends_clause")?.field("value")?;
        visible(files, *class, name.text()).into_iter().find(|base| base.is_class())
    };
    std::iter::successors(Some(class), base).take(MOST_DEPTH).collect()
}

struct Lookup<'a> {
    files: &'a Files,
    /// The blocks and names whose exports are being searched, since modules may import each other.
    open: HashSet<(usize, String)>,
    steps: usize,
    depth: usize,
}

impl<'a> Lookup<'a> {
    fn new(files: &'a Files) -> Self {
        Self { files, open: HashSet::new(), steps: 0, depth: 0 }
    }

    fn bounded(&mut self, lookup: impl FnOnce(&mut Self) -> Vec<Syntax<'a>>) -> Vec<Syntax<'a>> {
        if self.steps >= MOST_STEPS || self.depth >= MOST_DEPTH {
            return Vec::new();
        }
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let found = lookup(self);
        self.depth -= 1;
        found
    }

    fn visible(&mut self, at: Syntax<'a>, path: &str) -> Vec<Syntax<'a>> {
        let mut names = path.split('.');
        let first = names.next().unwrap_or_default();
        for scope in at.ancestors() {
            let found = match scope.kind() {
                "program" | "statement_block" => self.bounded(|lookup| lookup.declared(scope, first)),
                _ => scope
                    .children_of("type_parameters")
                    .into_iter()
                    .filter(|param| param.name() == Some(first))
                    .collect(),
            };
            if !found.is_empty() {
                return self.follow(found, names);
            }
        }
        Vec::new()
    }

    fn follow<'n>(
        &mut self,
        start: Vec<Syntax<'a>>,
        names: impl Iterator<Item = &'n str>,
    ) -> Vec<Syntax<'a>> {
        names.fold(start, |owners, name| {
            owners.into_iter().flat_map(|owner| self.member(owner, name)).collect()
        })
    }

    fn member(&mut self, owner: Syntax<'a>, name: &str) -> Vec<Syntax<'a>> {
        let named = |members: Vec<Syntax<'a>>| {
            members.into_iter().filter(|member| member.name() == Some(name)).collect()
        };
        self.bounded(|lookup| match owner.kind() {
            "program" | "statement_block" => {
                // An ambient block exports all that it declares.
                let found = lookup.exported(owner, name);
                if found.is_empty() { lookup.declared(owner, name) } else { found }
            }
            "internal_module" | "module" => {
                owner.field("body").map(|body| lookup.member(body, name)).unwrap_or_default()
            }
            "interface_declaration" => named(owner.children_of("body")),
            "object_type" | "object" => named(owner.children()),
            "variable_declarator" => {
                let written = owner
                    .field("type")
                    .and_then(|annotation| annotation.children().pop())
                    .or(owner.field("value"));
                let holders = match written {
                    Some(object) if object.kind().starts_with("object") => vec![object],
                    Some(other) => lookup.visible(other, other.text()),
                    None => Vec::new(),
                };
                lookup.follow(holders, [name].into_iter())
            }
            _ if owner.is_class() => {
                named(owner.children_of("body").into_iter().filter(|member| member.has("static")).collect())
            }
            _ => Vec::new(),
        })
    }

    fn declared(&mut self, block: Syntax<'a>, name: &str) -> Vec<Syntax<'a>> {
        let mut found = Vec::new();
        for statement in block.children() {
            if statement.kind() == "import_statement" {
                found.extend(self.imported(statement, name).unwrap_or_default());
            }
            for declaration in declarations(statement) {
                match (declaration.kind(), &declaration.children()[..]) {
                    ("import_alias", [alias, meant]) if alias.text() == name => {
                        found.extend(self.visible(block, meant.text()));
                    }
                    _ => found.extend((declaration.name() == Some(name)).then_some(declaration)),
                }
            }
        }
        found
    }

    fn imported(&mut self, statement: Syntax<'a>, name: &str) -> Option<Vec<Syntax<'a>>> {
        let binds = |clause: Syntax<'a>| clause.child("identifier").is_some_and(|local| local.text() == name);
        if let Some(clause) = statement.child("import_require_clause").filter(|clause| binds(*clause)) {
            let module = self.files.imported(clause.field("source")?)?;
            let is_assigned =
                module.children().iter().any(|export| export.kind() == "export_statement" && export.has("="));
            return Some(if is_assigned { self.exported(module, "default") } else { vec![module] });
        }
        let clause = statement.child("import_clause")?;
        let module = || self.files.imported(statement.field("source")?);
        if clause.child("namespace_import").is_some_and(binds) {
            return Some(vec![module()?]);
        }
        let original =
            if binds(clause) { "default" } else { original_name(clause.child("named_imports")?, name)? };
        let module = module()?;
        Some(self.member(module, original))
    }

    fn exported(&mut self, block: Syntax<'a>, name: &str) -> Vec<Syntax<'a>> {
        let key = (block.node.id(), name.to_string());
        if !self.open.insert(key.clone()) {
            return Vec::new();
        }
        let (mut found, mut wildcards) = (Vec::new(), Vec::new());
        for statement in block.children() {
            if statement.kind() == "ambient_declaration" && found.is_empty() {
                // Of several `declare module "name" { ... }`, the first is taken for the main one.
                let is_ambient = |declaration: &Syntax<'_>| {
                    declaration.kind() == "module" && declaration.child("string").is_some()
                };
                let modules = declarations(statement).into_iter().filter(is_ambient).collect();
                found.extend(self.follow(modules, [name].into_iter()));
            } else if statement.kind() != "export_statement" {
                continue;
            } else if statement.has("*") {
                wildcards.extend(statement.field("source").filter(|_| name != "default"));
            } else {
                found.extend(self.exported_by(statement, name).unwrap_or_default());
            }
        }
        // A file is often named for what it exports, and trying it first spares reading the others.
        wildcards.order_by_key(|specifier| !specifier.text().contains(name));
        for specifier in wildcards {
            if !found.is_empty() {
                break;
            }
            if let Some(module) = self.files.imported(specifier) {
                found = self.bounded(|lookup| lookup.exported(module, name));
            }
        }
        self.open.remove(&key);
        found
    }

    fn exported_by(&mut self, statement: Syntax<'a>, name: &str) -> Option<Vec<Syntax<'a>>> {
        if let Some(clause) = statement.child("export_clause") {
            let original = original_name(clause, name)?;
            return Some(match statement.field("source") {
                Some(specifier) => self.member(self.files.imported(specifier)?, original),
                None => self.visible(statement, original),
            });
        }
        if let Some(namespace) = statement.child("namespace_export") {
            namespace.children().pop().filter(|alias| alias.text() == name)?;
            return Some(vec![self.files.imported(statement.field("source")?)?]);
        }
        if !statement.has("default") && !statement.has("=") {
            return Some(
                declarations(statement)
                    .into_iter()
                    .filter(|declaration| declaration.name() == Some(name))
                    .collect(),
            );
        }
        let value = statement.children().pop()?;
        let whole = match value.kind() {
            "identifier" | "member_expression" => self.visible(statement, value.text()),
            _ => vec![value],
        };
        match name {
            "default" => Some(whole),
            _ => statement.has("=").then(|| self.follow(whole, [name].into_iter())),
        }
    }
}

/// In `{ a as b }`, the `a` for a `b`.
fn original_name<'a>(list: Syntax<'a>, name: &str) -> Option<&'a str> {
    let is_it = |specifier: &Syntax<'a>| {
        specifier.field("alias").map(Syntax::unquoted).or(specifier.name()) == Some(name)
    };
    list.children().into_iter().find(is_it)?.name()
}

/// What a statement declares, without `export`, `declare` or `const` around it.
fn declarations(statement: Syntax<'_>) -> Vec<Syntax<'_>> {
    match statement.kind() {
        "export_statement" => statement.field("declaration").map(declarations).unwrap_or_default(),
        "ambient_declaration" | "expression_statement" | "lexical_declaration" | "variable_declaration" => {
            statement.children().into_iter().flat_map(declarations).collect()
        }
        _ => vec![statement],
    }
}

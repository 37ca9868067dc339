//! The calls in a relation as code: of the code under test, of methods and of built-ins.

use super::translate::Translator;
use crate::lang::ast::{Binding, Call, Callee, Pattern, Site};
use crate::lang::{Expr, FunctionId, Kind, Value};
use crate::languages::framework::{Call as Written, Code};
use crate::languages::split_keywords;
use crate::sorting::Sorting;
use crate::spec::Param;

/// Names, and the code of their values.
type Keywords = Vec<(String, String)>;

impl Translator<'_> {
    pub(super) fn any_call(&mut self, call: &Call) -> Code {
        let is_builtin = match &call.callee {
            Callee::After => return self.after(&call.args),
            Callee::Function(site) => return self.declared_call(call, site),
            Callee::Raises(_) => {
                let step = self.with_params(&[], |this| this.expr(&call.args[0]))?;
                let names = call.args[1..].iter().map(|name| self.expr(name));
                let operands = [Ok(step)].into_iter().chain(names).collect::<Result<Vec<_>, _>>()?;
                return self.framework.spell("raises", &operands);
            }
            Callee::Sequence(_) => {
                let operands = [self.expr(&call.args[0])?, self.expr(&call.args[1])?];
                return self.framework.spell(&format!("{} calls", call.name), &operands);
            }
            callee => matches!(callee, Callee::Builtin(_)),
        };
        let (mut args, named) = self.arguments(call)?;
        let is_native = self.framework.has_same_values;
        if is_builtin && !is_native && !named.is_empty() {
            return Err(format!("`{}` with keywords has no plain spelling in this language", call.name));
        }
        args.extend((!named.is_empty()).then(|| (self.framework.keywords)(&named)));
        if let (true, Ok(code)) = (call.is_method, self.framework.spell(&format!(".{}", call.name), &args)) {
            return Ok(code);
        }
        // Where lists and texts lack the methods that relations know, such a name is taken for the built-in.
        if is_builtin || (!is_native && matches!(call.callee, Callee::Method(Some(_)))) {
            match self.framework.spell(&call.name, &args) {
                Err(_) if !is_builtin => {}
                code => return code,
            }
        }
        if call.name == crate::lang::lambda::INVOKE {
            return self.framework.spell("x()", &[args[0].clone(), args[1..].join(", ")]);
        }
        let name = (self.framework.method_name)(&call.name)?;
        self.framework.spell("x.method()", &[args[0].clone(), name, args[1..].join(", ")])
    }

    fn after(&mut self, args: &[Expr]) -> Code {
        let root = args.get(1).or(args[0].children().first().copied()).ok_or("`after` has no object")?;
        // No variable can have this name.
        let name = "the changed object".to_string();
        let stand_in = Expr { kind: Kind::Name(name.clone(), Binding::Local(0)), span: root.span };
        let change = args[0].with_root(root, &stand_in).ok_or("`after` has no object")?;
        let mut own = self.expr(root)?;
        // Any other name is written out as its value, and so makes a new one each time.
        if root.has_part(&|part| matches!(part.kind, Kind::Name(_, Binding::Local(_)))) {
            own = self.framework.spell("deep copy", &[own])?;
        }
        let operands = [own, self.function(&Pattern::Name(name), |this| this.expr(&change))?];
        self.framework.spell("after", &operands)
    }

    /// A check converts a value to the type of its parameter's domain, as `2` to `2.0`.
    fn argument(&mut self, arg: &Expr, param: Option<&Param>) -> Code {
        let Some(value) = self.fixed(arg).filter(|_| !arg.may_be_mask()) else { return self.operand(arg) };
        let mut converted = value.clone();
        let is_admitted =
            param.and_then(|param| param.domain.fixed()).is_some_and(|domain| domain.admit(&mut converted));
        Ok(self.values([if is_admitted { &converted } else { &value }].into_iter())?.remove(0))
    }

    fn arguments(&mut self, call: &Call) -> Result<(Vec<String>, Keywords), String> {
        let takes_masks = !matches!(call.callee, Callee::Builtin(builtin) if !builtin.is_reduction());
        let argument = |arg: &Expr| {
            if takes_masks || !arg.may_be_mask() { self.argument(arg, None) } else { self.expr(arg) }
        };
        let mut args: Vec<String> = call.args.iter().map(argument).collect::<Result<_, _>>()?;
        let names = call.keywords.iter().map(|(name, _)| name.clone());
        let named = names.zip(args.split_off(call.positional_count())).collect();
        Ok((args, named))
    }

    fn declared_call(&mut self, call: &Call, site: &Site) -> Code {
        let Some(params) = &self.spec.functions[site.function].params else {
            let (args, named) = self.arguments(call)?;
            return self.call(site.function, args, named);
        };
        let places = (0..call.positional_count()).chain(site.keyword_positions.iter().copied());
        let mut placed: Vec<(usize, &Expr)> = places.zip(&call.args).collect();
        placed.order_by_key(|(place, _)| *place);
        let is_omitted = |(_, arg): &(usize, &Expr)| self.fixed(arg).is_some_and(|value| value.is_omitted());
        let omitted: Vec<bool> = placed.iter().map(is_omitted).collect();
        let args = placed.into_iter().map(|(place, arg)| self.argument(arg, params.get(place)));
        let mut args = args.collect::<Result<_, _>>()?;
        if !omitted.contains(&true) {
            return self.call(site.function, args, Vec::new());
        }
        let (declared, count) = (&self.spec.functions[site.function], (self.calling)(site.function).keywords);
        let named = split_keywords(declared, &mut args, |at| omitted[at], count);
        self.call(site.function, args, named)
    }

    /// As a worker makes it: with the spec's `fixed`, and by name where a parameter is skipped.
    pub(super) fn call(&mut self, function: FunctionId, mut args: Vec<String>, mut named: Keywords) -> Code {
        let (declared, calling) = (&self.spec.functions[function], (self.calling)(function));
        if declared.batch.is_some() || declared.uses_domain("frame") {
            return Err(format!("`{}` takes a batch or a frame", declared.name));
        }
        if args.len() == declared.params().len() {
            named.extend(split_keywords(declared, &mut args, |_| false, calling.keywords));
        }
        if let Value::Record(fields) = &declared.fixed {
            for (key, value) in fields.iter() {
                named.push((key.0.to_python_str(), self.values([value].into_iter())?.remove(0)));
            }
        }
        args.extend((!named.is_empty()).then(|| (self.framework.keywords)(&named)));
        let written = Written {
            location: &declared.location,
            folder: self.spec.folder(),
            calling,
            has_receiver: declared.params().first().is_some_and(|param| param.name == "self"),
            is_in_lambda: !self.locals.is_empty(),
            args,
        };
        (self.framework.call)(&written, self.imports)
    }
}

//! `raises`: whether a call fails.

use super::{Catching, Evaluator, Outcome, Siblings, Stop, Support, at};
use crate::lang::ast::{Call, Callee, Stance};
use crate::lang::{Fault, Kind, Value};

impl Evaluator<'_> {
    /// Only the outermost step may fail. An error in making its operands is an error of the group.
    pub(super) fn raises(&mut self, call: &Call, stance: Stance) -> Outcome {
        let (step, mut siblings) = (&call.args[0], Siblings::default());
        let mut wanted = Vec::new();
        for arg in &call.args[1..] {
            let given = self.eval(arg)?;
            for name in given.as_list().unwrap_or(std::slice::from_ref(&given)) {
                wanted.push(name.to_python_str());
            }
        }
        // Who denies an error speaks of valid calls, and who expects one must be able to make others.
        let catching = if stance == Stance::Denial { Catching::Valid } else { Catching::Any };
        let outcome = match &step.kind {
            Kind::Call(inner) if let Callee::Function(site) = &inner.callee => {
                let args = self.placed_arguments(inner, site)?;
                self.host.catch(Some(catching));
                self.host.call(site, args)
            }
            _ if self.host.is_sequential() => {
                return Err(at(step.span)(Fault::new(
                    "beside a `stateful` function, `raises` takes a function's call",
                )));
            }
            _ => {
                for operand in
                    step.children().into_iter().filter(|part| !matches!(part.kind, Kind::Lambda(..)))
                {
                    siblings.take(self.arguments(std::slice::from_ref(operand)), self.host)?;
                }
                siblings.finish(())?;
                self.host.catch(Some(catching));
                self.eval(step)
            }
        };
        self.host.catch(None);
        self.support = Support::Absolute;
        match outcome {
            Ok(_) => Ok(Value::Bool(false)),
            Err(Stop::Raised(kinds)) => {
                Ok(Value::Bool(call.args.len() == 1 || wanted.iter().any(|name| kinds.contains(name))))
            }
            Err(Stop::Fault(fault)) => Err(at(step.span)(fault)),
            Err(stop) => Err(stop),
        }
    }
}

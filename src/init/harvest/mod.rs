//! Adds to signatures what their author says of inputs, in documentation, examples and code. It is the same for every
//! language, and runs nothing. What cannot be read only says less, and goes to the debug log.

mod callbacks;
mod calls;
mod examples;
mod prose;
mod snippets;
#[cfg(test)]
mod tests;
mod vocabulary;

use super::examples::distinct;
use crate::languages::Signatures;
use crate::languages::reading::Reading;
pub use examples::add_shown;

pub fn harvest(listing: &mut Signatures, reading: &Reading) {
    listing.failures.iter().for_each(|failure| log::debug!("{failure}"));
    (reading.complete)(listing);
    listing.functions.iter_mut().for_each(|signature| {
        callbacks::find(signature, reading);
        signature.params.iter_mut().for_each(prose::narrow);
        let named = signature.docs.iter().flat_map(|doc| prose::errors(doc));
        signature.raises = distinct(signature.raises.iter().cloned().chain(named));
    });
    examples::add(listing, reading);
    drop_idle_helpers(listing);
    vocabulary::add(listing, reading);
}

/// Keeps, after the functions that were asked for, the helpers that make the objects which they take, or fill their builders.
fn drop_idle_helpers(listing: &mut Signatures) {
    let mut helpers: Vec<_> = listing.functions.extract_if(.., |function| function.is_helper).collect();
    let mut done = 0;
    while let Some(function) = listing.functions.get(done) {
        let needed: Vec<String> =
            function.params.iter().flat_map(|param| param.kind.classes()).cloned().collect();
        let is_made_from_object = function.made_class().is_some() && function.has_receiver();
        listing.functions.extend(helpers.extract_if(.., |helper| {
            let is_setter = helper.changes_receiver && is_made_from_object;
            let class = helper.made_class().or(helper.class.as_deref().filter(|_| is_setter));
            needed.iter().any(|own| class == Some(own))
        }));
        done += 1;
    }
}

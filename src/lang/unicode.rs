//! Classes of characters and changes of case, as Python defines them.

use icu_casemap::CaseMapper;
use icu_casemap::options::{LeadingAdjustment, TitlecaseOptions};
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::{
    Cased, GeneralCategory, GeneralCategoryGroup, NumericType, XidContinue, XidStart,
};
use icu_properties::{CodePointMapData, CodePointSetData};

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

fn numeric_type(c: char) -> NumericType {
    CodePointMapData::<NumericType>::new().get(c)
}

pub fn is_letter(c: char) -> bool {
    GeneralCategoryGroup::Letter.contains(category(c))
}

pub fn is_decimal(c: char) -> bool {
    numeric_type(c) == NumericType::Decimal
}

pub fn is_digit(c: char) -> bool {
    is_decimal(c) || numeric_type(c) == NumericType::Digit
}

pub fn is_numeric(c: char) -> bool {
    numeric_type(c) != NumericType::None
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_printable(c: char) -> bool {
    c == ' ' || !GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator).contains(category(c))
}

pub fn is_cased(c: char) -> bool {
    CodePointSetData::new::<Cased>().contains(c)
}

/// Such as `ǅ`, which is neither upper nor lower case.
pub fn is_title(c: char) -> bool {
    category(c) == GeneralCategory::TitlecaseLetter
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c| c == '_' || CodePointSetData::new::<XidStart>().contains(c))
        && text.chars().all(|c| CodePointSetData::new::<XidContinue>().contains(c))
}

/// `text` with the decimal digits of any script as ASCII ones. Each script has its ten in a row, from zero.
pub fn with_ascii_digits(text: &str) -> String {
    let ascii = |c: char| {
        let before = ('\0'..c).rev().take_while(|&other| is_decimal(other)).count();
        char::from_digit(before as u32 % 10, 10).filter(|_| is_decimal(c)).unwrap_or(c)
    };
    text.chars().map(ascii).collect()
}

pub fn folded(text: &str) -> String {
    CaseMapper::new().fold_string(text).into()
}

pub fn titled(c: char) -> String {
    let mut options = TitlecaseOptions::default();
    options.leading_adjustment = Some(LeadingAdjustment::None);
    CaseMapper::new()
        .titlecase_segment_with_only_case_data_to_string(
            &c.to_string(),
            &LanguageIdentifier::UNKNOWN,
            options,
        )
        .into()
}

/// `None` for a form that Unicode does not define.
pub fn normalized(form: &str, text: &str) -> Option<String> {
    Some(match form {
        "NFC" => ComposingNormalizer::new_nfc().normalize(text).into(),
        "NFKC" => ComposingNormalizer::new_nfkc().normalize(text).into(),
        "NFD" => DecomposingNormalizer::new_nfd().normalize(text).into(),
        "NFKD" => DecomposingNormalizer::new_nfkd().normalize(text).into(),
        _ => return None,
    })
}

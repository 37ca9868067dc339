//! A picture inside the page.

use base64::Engine;
use maud::{Markup, html};

use crate::lang::Value;

/// Nothing, unless `value` is a picture.
pub fn picture(value: &Value, label: &str) -> Markup {
    let png = value.as_picture().and_then(|picture| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, picture.width as u32, picture.height as u32);
        encoder.set_color(match picture.channels {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&picture.bytes())).ok()?;
        Some(base64::engine::general_purpose::STANDARD.encode(file))
    });
    html! {
        @if let Some(png) = png { img.picture alt=(label) src={ "data:image/png;base64," (png) }; }
    }
}

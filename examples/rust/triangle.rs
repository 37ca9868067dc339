//! A Rust function checked inside `cargo test`. Run it with `cargo test --test rust_example`.

fn area(a: f64, b: f64, c: f64) -> f64 {
    let p = (a + b + c) / 2.0;
    (p * (p - a) * (p - b) * (p - c)).sqrt()
}

#[test]
fn the_area_keeps_its_relations() {
    mumt::Test::new()
        .function("area", &["a: float(0.1, 100)", "b: float(0.1, 100)", "c: float(0.1, 100)"], area)
        .requires("a + b > c and b + c > a and a + c > b")
        .relation("swap", "area(b, a, c) ~= area(a, b, c)")
        .relation("double", "area(2 * a, 2 * b, 2 * c) ~= 4 * area(a, b, c)")
        .assert();
}

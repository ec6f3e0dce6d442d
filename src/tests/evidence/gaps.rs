use super::ask;

#[test]
fn a_gap_concerns_only_the_keys_that_reach_it() {
    let code = "import vendor\ndef f(n):\n    r.set(f'cart:{n}', 1)\n    vendor.tidy(r, f'cart:{n}')\n\
                def g(n): r.set(f'seat:{n}', 1)";
    let is_behind_gap = |pattern| ask(code, pattern, |key| key.sight_gap().is_some());
    assert_eq!(["cart:{n}", "seat:{n}"].map(is_behind_gap), [true, false]);
}

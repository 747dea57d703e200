//! The fields of the CSV files that studies and logs write.

/// Text as a field. An apostrophe goes before what a spreadsheet would take for a formula, a
/// number, a date or a truth value, and before an apostrophe, so that no two texts become one.
pub(crate) fn cell(text: &str) -> String {
    let bare = text.trim_start();
    let is_formula = bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = bare.contains(|it: char| it.is_ascii_digit())
        && !bare.contains(|it: char| it.is_alphabetic() && !it.eq_ignore_ascii_case(&'e'))
        && !bare.starts_with(char::is_alphabetic);
    let is_truth = ["true", "false"]
        .iter()
        .any(|it| bare.eq_ignore_ascii_case(it));
    let needs_mark = is_formula || is_number || is_truth || text.starts_with(['\'', '\t', '\r']);
    let text = format!("{}{text}", if needs_mark { "'" } else { "" });
    if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

/// A comma, and then nothing if the number is undefined.
pub(crate) fn push_number(text: &mut String, number: Option<f64>) {
    text.push(',');
    if let Some(number) = number.filter(|it| it.is_finite()) {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format_finite(number);
        text.push_str(digits.strip_suffix(".0").unwrap_or(digits));
    }
}

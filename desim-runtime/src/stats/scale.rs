//! Keeping sums, squares and areas of huge or tiny values within the range of an `f64`.

const fn two_to_the(power: i64) -> f64 {
    f64::from_bits((1_023 + power).cast_unsigned() << 52)
}

/// What to multiply values from `min` to `max` by before adding them up. It is 1 unless they are
/// beyond about 10^±90, and always a power of two, which changes no digit.
///
/// The largest then lies within 2^±400, so that even its last bit can be squared.
pub(super) fn scale_for(min: f64, max: f64) -> f64 {
    let size = max.max(-min);
    if size > two_to_the(300) {
        two_to_the(-700)
    } else if 0.0 < size && size < two_to_the(-300) {
        two_to_the(700)
    } else {
        1.0
    }
}

//! Numbers exactly as they are written, for whole numbers such as `1e5` and for a sweep's ranges.

/// `digits` times ten to the `power`. In binary, three steps of 0.1 would not end at 0.3.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    digits: i128,
    power: i32,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let text = without_separators(text);
        text.parse::<f64>().ok()?;
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.trim_end_matches('0');
        let places = i32::try_from(fraction.len()).ok()?;
        Some(Self {
            digits: format!("{whole}{fraction}").parse().ok()?,
            power: exponent.parse::<i32>().ok()?.checked_sub(places)?,
        })
    }

    /// How many times ten to the `power` it is, if that is a whole number that is not too large.
    pub fn in_units(self, power: i32) -> Option<i128> {
        let scale = 10_i128.checked_pow(self.power.abs_diff(power))?;
        if self.power >= power {
            self.digits.checked_mul(scale)
        } else {
            (self.digits % scale == 0).then(|| self.digits / scale)
        }
    }
}

/// As Rust and Python read `100_000`.
pub(super) fn without_separators(text: &str) -> String {
    text.trim().replace('_', "")
}

/// The values of `LOW..HIGH` or `LOW..HIGH:STEP`, with both ends.
pub(super) fn range(text: &str) -> Result<impl Iterator<Item = String> + use<>, &'static str> {
    const FORM: &str = "write a range as 1..10, or with a step as 3..5:0.5";
    let (ends, step) = text.split_once(':').unwrap_or((text, "1"));
    let (low, high) = ends.split_once("..").ok_or(FORM)?;
    let high = high.strip_prefix('=').unwrap_or(high);
    // `1...5` is no range from 1 to 0.5.
    let numbers = [low, high, step].map(|it| Decimal::parse(it).filter(|_| !text.contains("...")));
    let [Some(low), Some(high), Some(step)] = numbers else {
        return Err(FORM);
    };
    let power = low.power.min(high.power).min(step.power).min(0);
    let [Some(low), Some(high), Some(step)] = [low, high, step].map(|it| it.in_units(power)) else {
        return Err("its numbers have too many digits between them");
    };
    if low > high || step <= 0 {
        return Err("a range must rise, in steps above 0");
    }
    if low < high && high.abs_diff(low) < step.unsigned_abs() {
        return Err("its step is longer than it is; give one, as in 0.1..0.9:0.1");
    }
    let all = std::iter::successors(Some(low), move |it| it.checked_add(step));
    let show = move |digits: i128| {
        let places = power.unsigned_abs() as usize;
        let plain = format!("{:0>1$}", digits.unsigned_abs(), places + 1);
        let (whole, fraction) = plain.split_at(plain.len() - places);
        let text = format!("{}{whole}.{fraction}", if digits < 0 { "-" } else { "" });
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    Ok(all.take_while(move |&it| it <= high).map(show))
}

//! The values of parameters, and their form as text.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::decimal::{Decimal, without_separators};
use super::wording::brief;

/// A type that a parameter can have.
///
/// Numbers, `bool`, `String` and `PathBuf` are values, as are an `Option`, a `Vec` or an array of
/// values, and an enum that derives [`Choice`](crate::Choice).
#[diagnostic::on_unimplemented(
    message = "a parameter cannot be a `{Self}`",
    note = "use a number, `bool`, `String`, `PathBuf`, an `Option` or list of these, or an enum \
            with `#[derive(Choice)]`"
)]
pub trait Value: Sized {
    /// Every value, if there are few enough to list.
    const CHOICES: &'static [&'static str] = &[];

    #[doc(hidden)]
    const FORM: Form = Form::Text;

    /// Reads a value from the command line or a scenario file.
    ///
    /// # Errors
    /// What was expected, such as "it must be a whole number".
    fn parse(text: &str) -> Result<Self, String>;

    /// The text that [`parse`](Self::parse) reads as exactly this value.
    fn show(&self) -> String;

    /// The input files that it names. Their contents are part of a study's identity.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether it is or holds an infinite number, which a parameter must ask for.
    fn is_infinite(&self) -> bool {
        false
    }
}

/// What a value is to a spreadsheet, a sweep's range and a plot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Number,
    Truth,
    Text,
}

/// The numbers in a value, which a parameter's range applies to.
#[diagnostic::on_unimplemented(message = "a `{Self}` holds no numbers, so it cannot have a range")]
pub trait Numbers {
    /// The type of the range's ends.
    type Number: PartialOrd;

    /// Whether each number passes the test.
    fn all(&self, test: &impl Fn(&Self::Number) -> bool) -> bool;
}

macro_rules! numbers {
    ($($number:ty)* => $methods:tt) => {$(
        impl Value for $number $methods

        impl Numbers for $number {
            type Number = Self;

            fn all(&self, test: &impl Fn(&Self) -> bool) -> bool {
                test(self)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize => {
    const FORM: Form = Form::Number;

    fn parse(text: &str) -> Result<Self, String> {
        let whole = || Decimal::parse(text)?.in_units(0)?.to_string().parse().ok();
        text.trim().parse().ok().or_else(whole).ok_or_else(|| {
            let number = without_separators(text).parse::<f64>().unwrap_or(f64::NAN);
            match number {
                _ if number.fract() != 0.0 => "it must be a whole number".to_owned(),
                0.0.. => format!("it must be a whole number, and at most {}", Self::MAX),
                _ if Self::MIN == 0 => "it must not be negative".to_owned(),
                _ => format!("it must be a whole number, and at least {}", Self::MIN),
            }
        })
    }

    fn show(&self) -> String {
        self.to_string()
    }
});

numbers!(f32 f64 => {
    const FORM: Form = Form::Number;

    fn parse(text: &str) -> Result<Self, String> {
        let number = without_separators(text).parse().ok().filter(|it: &Self| !it.is_nan());
        number.ok_or_else(|| "it must be a number, such as 2.5".to_owned())
    }

    fn show(&self) -> String {
        if *self == 0.0 || (1e-9..1e16).contains(&self.abs()) {
            self.to_string()
        } else {
            format!("{self:e}")
        }
    }

    fn is_infinite(&self) -> bool {
        !self.is_finite()
    }
});

impl Value for bool {
    const CHOICES: &'static [&'static str] = &["false", "true"];
    const FORM: Form = Form::Truth;

    fn parse(text: &str) -> Result<Self, String> {
        match &*text.trim().to_lowercase() {
            "no" => Ok(false),
            "yes" => Ok(true),
            // A design table from numpy has nothing but numbers.
            _ => match u8::parse(text) {
                Ok(number @ ..=1) => Ok(number == 1),
                _ => choose(text, [false, true]),
            },
        }
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

impl Value for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }

    fn show(&self) -> String {
        self.clone()
    }
}

impl Value for PathBuf {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn show(&self) -> String {
        self.display().to_string()
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.clone()]
    }
}

/// What an `Option`, a `Vec` and an array do alike, item by item.
macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty { $($methods:tt)* })*) => {$(
        impl<T: Value, $($generics)*> Value for $collection {
            $($methods)*

            fn files(&self) -> Vec<PathBuf> {
                self.iter().flat_map(T::files).collect()
            }

            fn is_infinite(&self) -> bool {
                self.iter().any(T::is_infinite)
            }
        }

        impl<T: Numbers, $($generics)*> Numbers for $collection {
            type Number = T::Number;

            fn all(&self, test: &impl Fn(&T::Number) -> bool) -> bool {
                self.iter().all(|item| item.all(test))
            }
        }
    )*};
}

collections! {
    [] Option<T> {
        const FORM: Form = T::FORM;

        fn parse(text: &str) -> Result<Self, String> {
            if text.trim().eq_ignore_ascii_case("none") {
                return Ok(None);
            }
            T::parse(text).map(Some).map_err(|why| format!("{why}, or `none`"))
        }

        fn show(&self) -> String {
            self.as_ref().map_or_else(|| "none".to_owned(), T::show)
        }
    }

    [] Vec<T> {
        fn parse(text: &str) -> Result<Self, String> {
            let inside = text.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            let items = split(inside.ok_or("it must be a list in brackets, such as [1,2,3]")?)?;
            let refusal = |item: &str, why| format!("of `{}`, {why}", brief(item));
            let read = |item: &String| T::parse(item).map_err(|why| refusal(item, why));
            items.iter().map(read).collect()
        }

        fn show(&self) -> String {
            format!("[{}]", join(self.iter().map(T::show)))
        }
    }

    [const N: usize] [T; N] {
        fn parse(text: &str) -> Result<Self, String> {
            let wrong = |items: Vec<T>| format!("it must have {N} items, not {}", items.len());
            Vec::parse(text)?.try_into().map_err(wrong)
        }

        fn show(&self) -> String {
            format!("[{}]", join(self.iter().map(T::show)))
        }
    }
}

/// The variant that `text` names. Failing an exact match, `last_in` names `LastIn`.
///
/// # Errors
/// Lists the choices.
pub fn choose<T: Value>(text: &str, variants: impl IntoIterator<Item = T>) -> Result<T, String> {
    let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let exact = T::CHOICES.iter().position(|&it| it == text);
    let index = exact.or_else(|| T::CHOICES.iter().position(|it| plain(it) == plain(text)));
    let variant = index.and_then(|index| variants.into_iter().nth(index));
    variant.ok_or_else(|| format!("it must be one of {}", T::CHOICES.join(", ")))
}

/// Splits at the commas that are outside brackets and double quotes, and unquotes the items.
pub(super) fn split(text: &str) -> Result<Vec<String>, String> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let (mut depth, mut quoted, mut escaped) = (0_isize, false, false);
    let separates = |letter| {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = quoted,
            '"' => quoted = !quoted,
            '[' if !quoted => depth += 1,
            ']' if !quoted => depth -= 1,
            _ => return letter == ',' && !quoted && depth == 0,
        }
        false
    };
    let pieces: Vec<_> = text.split(separates).map(str::trim).collect();
    if quoted || depth != 0 {
        return Err("a bracket or a quote is not matched".to_owned());
    }
    let unquote = |piece: &str| match piece.chars().next() {
        None => Err("there is a comma with no value beside it".to_owned()),
        Some('"') => {
            serde_json::from_str(piece).map_err(|_| format!("{} is badly quoted", brief(piece)))
        }
        Some(_) => Ok(piece.to_owned()),
    };
    pieces.into_iter().map(unquote).collect()
}

/// The text that [`split`] turns back into these items.
pub(super) fn join(items: impl IntoIterator<Item = String>) -> String {
    let quote = |item: String| {
        if split(&item).is_ok_and(|pieces| pieces == [item.as_str()]) {
            item
        } else {
            serde_json::Value::String(item).to_string()
        }
    };
    items.into_iter().map(quote).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn nested_lists_of_any_text_survive_being_shown(
            lists in prop::collection::vec(prop::collection::vec(r#"[a ,"\\\[\]]{0,5}"#, 0..3), 0..3)
        ) {
            prop_assert_eq!(Value::parse(&lists.show()), Ok(lists));
        }
    }
}

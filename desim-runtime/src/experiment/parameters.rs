//! A model's parameters, as a study sees them.

use std::ops::{Bound, RangeBounds};
use std::path::PathBuf;

use super::value::{Form, Numbers, Value};

/// A struct of values that a study can list and set by name. [Derive it](derive@crate::Parameters).
///
/// Each field is a [`Value`]. The doc comments become `--help`, and `default` makes [`Default`].
///
/// ```
/// use desim_runtime::prelude::*;
///
/// /// A shop with one queue.
/// #[derive(Parameters)]
/// struct Shop {
///     /// Open tills.
///     #[param(default = 2, range = 1..=9)]
///     tills: usize,
///     /// Customers in each hour of the morning.
///     #[param(default = [20, 35, 50], range = 0.0..)]
///     rates: Vec<f64>,
/// }
///
/// assert_eq!(Shop::default().rates, [20.0, 35.0, 50.0]);
/// let refusal = Study::new(|_, _: &Shop| ()).set("tills", 0).run().unwrap_err();
/// assert_eq!(refusal.to_string(), "--set: `tills` cannot be `0`: it must be from 1 to 9");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of parameters",
    note = "put `#[derive(Parameters)]` on it"
)]
pub trait Parameters: Default + Sync {
    /// What the model is, for `--help` and the report.
    #[doc(hidden)]
    const ABOUT: &'static str;

    /// Each parameter with its present value.
    #[doc(hidden)]
    fn fields(&self) -> Vec<Field>;

    /// Sets one of the fields from text, or says what was expected instead.
    #[doc(hidden)]
    fn set(&mut self, name: &str, text: &str) -> Result<(), String>;
}

/// For a model without parameters.
impl Parameters for () {
    const ABOUT: &'static str = "";

    fn fields(&self) -> Vec<Field> {
        Vec::new()
    }

    fn set(&mut self, _: &str, _: &str) -> Result<(), String> {
        Err("the model has no parameters".to_owned())
    }
}

/// One parameter and its value.
pub struct Field {
    /// The field's name.
    pub name: &'static str,
    /// Its doc comment.
    pub about: &'static str,
    /// Its range or its choices, or nothing.
    pub allowed: String,
    /// Its value, as `--set` takes it.
    pub value: String,
    pub(super) form: Form,
    pub(super) files: Vec<PathBuf>,
}

impl Field {
    /// Describes a value. `range` is as written in the source, or empty.
    pub fn new<V: Value>(name: &'static str, about: &'static str, range: &str, value: &V) -> Self {
        Self {
            name,
            about,
            allowed: in_words(range) + &V::CHOICES.join(", "),
            value: value.show(),
            form: V::FORM,
            files: value.files(),
        }
    }
}

/// Sets a parameter that has no range.
///
/// # Errors
/// What was expected instead.
pub fn assign<V: Value>(place: &mut V, text: &str, default: &V) -> Result<(), String> {
    let value = V::parse(text)?;
    if value.is_infinite() && !default.is_infinite() {
        return Err("it must be finite".to_owned());
    }
    *place = value;
    Ok(())
}

/// Sets a parameter that has a range. An open end does not let infinity in; a written one can.
///
/// # Errors
/// What was expected instead.
pub fn assign_within<V: Value + Numbers>(
    place: &mut V,
    text: &str,
    default: &V,
    range: &impl RangeBounds<V::Number>,
    written: &str,
) -> Result<(), String> {
    let value = V::parse(text)?;
    if !value.all(&|number| range.contains(number)) {
        return Err(format!("it must be {}", in_words(written)));
    }
    let is_closed = ![range.start_bound(), range.end_bound()].contains(&Bound::Unbounded);
    assign(place, text, if is_closed { &value } else { default })
}

/// A range for those who use the program and do not read Rust.
fn in_words(range: &str) -> String {
    let Some((low, high)) = range.split_once("..") else {
        return if range.is_empty() {
            String::new()
        } else {
            format!("within {range}")
        };
    };
    let [low, high] = [low, high].map(|it| it.strip_suffix(".0").unwrap_or(it));
    match (low, high.strip_prefix('=')) {
        ("", Some(high)) => format!("at most {high}"),
        (_, Some(high)) => format!("from {low} to {high}"),
        ("", None) => format!("below {high}"),
        (_, None) if high.is_empty() => format!("at least {low}"),
        (_, None) => format!("at least {low} and below {high}"),
    }
}

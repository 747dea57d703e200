//! A factory's dispatching rule as a parameter. It cannot derive `Choice`, which is a layer above
//! it.

use super::value::{Value, choose};
use crate::factory::Rule;

impl Value for Rule {
    const CHOICES: &'static [&'static str] =
        &["Fifo", "Priority", "ShortestTime", "EarliestDeadline"];

    fn parse(text: &str) -> Result<Self, String> {
        use Rule::{EarliestDeadline, Fifo, Priority, ShortestTime};
        choose(text, [Fifo, Priority, ShortestTime, EarliestDeadline])
    }

    fn show(&self) -> String {
        format!("{self:?}")
    }
}

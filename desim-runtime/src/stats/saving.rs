//! The saved forms of what serde cannot take as it is.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Frequencies;

/// The extremes of no values are infinite, which JSON cannot say.
macro_rules! extreme {
    ($name:ident, $of_none:expr) => {
        pub(super) mod $name {
            use serde::{Deserialize, Deserializer, Serialize, Serializer};

            pub fn serialize<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
                (*value != $of_none).then_some(value).serialize(to)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
                Ok(Option::deserialize(from)?.unwrap_or($of_none))
            }
        }
    };
}

extreme!(least, f64::INFINITY);
extreme!(greatest, f64::NEG_INFINITY);

pub(super) fn bins<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u64>, D::Error> {
    let counts = Some(Vec::deserialize(from)?).filter(|it| !it.is_empty());
    counts.ok_or_else(|| D::Error::custom("a histogram needs at least one bin"))
}

impl Serialize for Frequencies {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.buckets().collect::<Vec<_>>().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Frequencies {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut frequencies = Self::default();
        for (value, count) in Vec::<(f64, u64)>::deserialize(from)? {
            if !value.is_finite() {
                return Err(D::Error::custom("a bucket's value must be finite"));
            }
            frequencies.record_many(value, count);
        }
        Ok(frequencies)
    }
}

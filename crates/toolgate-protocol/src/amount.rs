use std::fmt;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};

const PLACES: usize = 12;
const ONE: u128 = 1_000_000_000_000;
/// Far above any budget, and low enough that a price times a token count cannot overflow unseen.
const MAX: u128 = 1_000_000_000_000_000 * ONE;

/// An exact decimal amount that is never negative: money, or whatever a limit sums.
///
/// It has twelve decimal places, so `0.1 + 0.2` is `0.3`. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "number"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "f64", extend("minimum" = 0)))]
// Most of a session's types hold one, and a wider alignment would put them all on the allocator's slow path.
#[repr(Rust, packed(8))]
pub struct Amount(u128);

impl Amount {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// The largest amount.
    pub const MAX: Self = Self(MAX);

    /// The sum.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self((self.0 + other.0).min(MAX))
    }

    /// The difference, or zero.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The product.
    #[must_use]
    pub fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor.into()).min(MAX))
    }

    /// This amount times `numerator / denominator`, rounded up so that nothing is free.
    #[must_use]
    pub fn scaled(self, numerator: u64, denominator: u64) -> Self {
        Self(self.0.saturating_mul(numerator.into()).div_ceil(denominator.max(1).into()).min(MAX))
    }

    /// The nearest floating-point number.
    pub fn to_f64(self) -> f64 {
        self.to_string().parse().unwrap_or(f64::MAX)
    }
}

impl From<u64> for Amount {
    fn from(whole: u64) -> Self {
        Self((u128::from(whole) * ONE).min(MAX))
    }
}

impl TryFrom<f64> for Amount {
    type Error = String;

    /// Takes the shortest decimal that names this number, which is the one that its author wrote.
    fn try_from(number: f64) -> Result<Self, String> {
        if number == 0.0 { Ok(Self::ZERO) } else { number.to_string().parse() }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with('-') {
            return Err(format!("an amount cannot be negative, and this is {text:.24}"));
        }
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return Err(format!("`{text:.24}` is not an amount; write a plain decimal number such as 2.50"));
        }
        let digits = whole.bytes().chain(fraction.bytes().chain(std::iter::repeat(b'0')).take(PLACES));
        let units = digits.fold(0u128, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        if units > MAX {
            return Err(format!("an amount can be at most {}", Self::MAX));
        }
        let rounds_up = fraction.as_bytes().get(PLACES).is_some_and(|&digit| digit >= b'5');
        Ok(Self(units).plus(Self(rounds_up.into())))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Both halves fit 64 bits, which format much faster than 128.
        let (whole, fraction) = ((self.0 / ONE) as u64, (self.0 % ONE) as u64);
        if fraction == 0 {
            return write!(f, "{whole}");
        }
        write!(f, "{whole}.{}", format!("{fraction:0PLACES$}").trim_end_matches('0'))
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % ONE {
            0 => serializer.serialize_u64((self.0 / ONE) as u64),
            _ => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Amount;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an amount such as 2.50")
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Amount, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Amount, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Amount, E> {
                number.try_into().map_err(E::custom)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Amount, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(number: f64) -> Amount {
        number.try_into().unwrap()
    }

    #[test]
    fn sums_are_exact() {
        assert_eq!(amount(0.7).plus(amount(0.1)), amount(0.8));
        assert_eq!(amount(0.1 + 0.2), amount(0.3));
        assert_eq!(amount(0.1).minus(amount(0.3)), Amount::ZERO);
        assert_eq!(Amount::MAX.plus(amount(1.0)), Amount::MAX);
    }

    #[test]
    fn a_price_for_few_tokens_is_not_lost() {
        assert_eq!(amount(0.0375).scaled(1, 1_000_000).to_string(), "0.0000000375");
        assert_eq!(Amount::MAX.scaled(u64::MAX, 1), Amount::MAX);
    }

    #[test]
    fn only_plain_decimals_in_range_parse() {
        for bad in ["", "-1", "1,5", "$5", "NaN", ".5", "1e400", "1000000000000001"] {
            assert!(bad.parse::<Amount>().is_err(), "{bad}");
        }
        assert_eq!(serde_json::to_string(&[amount(5.0), amount(2.5), amount(-0.0)]).unwrap(), "[5,2.5,0]");
    }
}

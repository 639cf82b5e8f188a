//! Amounts of money, as whole millionths.

use std::{fmt, iter::Sum, str::FromStr};

const PLACES: usize = 6;
const ONE: i64 = 1_000_000;

/// An amount in the operator's own currency. It reads and shows as a decimal, such as `0.0025`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(pub(crate) i64);

impl Money {
    pub(crate) fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(super::signed(count)))
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.fold(0, |total, amount| total.saturating_add(amount.0)))
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = format!("{whole}{fraction:0<PLACES$}");
        let is_plain = !whole.is_empty()
            && fraction.len() <= PLACES
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        let amount = digits.parse().ok().filter(|_| is_plain);
        amount.map(Self).ok_or_else(|| {
            format!("expected an amount such as 12.50, with up to {PLACES} decimal places")
        })
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!("{:0PLACES$}", self.0 % ONE);
        write!(f, "{}.{:0<2}", self.0 / ONE, fraction.trim_end_matches('0'))
    }
}

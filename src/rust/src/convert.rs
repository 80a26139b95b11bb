//! Reads R's lists into Rust's types, and hands results and errors back as values.

use extendr_api::prelude::*;
use mazeru_core::posterior::Stored;
use mazeru_core::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `body` and returns its value, or a `mazeru_failure` that R raises. Errors travel as values
/// because extendr would use their text as a format string.
pub fn answer<T: Into<Robj>>(body: impl FnOnce() -> Result<T>) -> Robj {
    let (kind, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value.into(),
        Ok(Err(Error::Interrupted)) => ("interrupted", String::new()),
        Ok(Err(Error::OutOfReach)) => ("out_of_reach", String::new()),
        Ok(Err(Error::Invalid(message))) => ("invalid", message),
        Err(_) => ("panic", String::new()),
    };
    list!(mazeru_failure = kind, message = message).into()
}

pub fn damaged(name: &str) -> Error {
    Error::Invalid(format!("The fit is damaged: its `{name}` is missing or has the wrong type."))
}

/// A named R list. Slices borrow R's memory, which the caller's argument keeps alive.
#[derive(Clone)]
pub struct Fields(Vec<(String, Robj)>);

impl Fields {
    pub fn new(list: &Robj) -> Result<Self> {
        let list = list.as_list().ok_or_else(|| damaged("list"))?;
        Ok(Self(list.iter().map(|(name, value)| (name.to_owned(), value)).collect()))
    }

    /// The element called `name`, unless it is absent or `NULL`.
    pub fn get(&self, name: &str) -> Option<&Robj> {
        self.0.iter().find(|(key, value)| key == name && !value.is_null()).map(|(_, value)| value)
    }

    fn read<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Robj) -> Option<T>) -> Result<T> {
        self.get(name).and_then(read).ok_or_else(|| damaged(name))
    }

    /// Reads `name` with one of the other methods, if it is there.
    pub fn optional<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Self, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name).map(|_| read(self, name)).transpose()
    }

    pub fn list(&self, name: &str) -> Result<Fields> {
        Fields::new(self.read(name, Some)?)
    }

    /// A list of lists.
    pub fn lists(&self, name: &str) -> Result<Vec<Fields>> {
        self.list(name)?.0.iter().map(|(_, value)| Fields::new(value)).collect()
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        self.read(name, |value| value.as_real().or(value.as_integer().map(f64::from)))
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        let number = self.number(name)?;
        if number >= 0.0 && number.fract() == 0.0 {
            Ok(number as usize)
        } else {
            Err(damaged(name))
        }
    }

    /// A seed, which may be negative.
    pub fn seed(&self) -> Result<u64> {
        Ok(self.number("seed")? as i64 as u64)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.read(name, |value| value.as_bool())
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.read(name, |value| value.as_str())
    }

    pub fn numbers(&self, name: &str) -> Result<&[f64]> {
        self.read(name, |value| value.as_real_slice())
    }

    /// The matrix `draws`, which has a column of free parameters for each, with any `effects`.
    pub fn draws(&self) -> Result<Stored<'_>> {
        let count = self.read("draws", |draws| Some(draws.as_matrix::<f64>()?.ncols()))?;
        let effects = self.optional("effects", Self::numbers)?.unwrap_or_default();
        let seed = self.optional("seed", |own, _| own.seed())?.unwrap_or(0);
        Ok(Stored { values: self.numbers("draws")?, count, effects, seed })
    }

    pub fn integers(&self, name: &str) -> Result<&[i32]> {
        self.read(name, |value| value.as_integer_slice())
    }
}

/// One number per item, as an R vector in which NaN becomes `NA`.
pub fn numbers_of<T>(items: &[T], number: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(number).map(|x| if x.is_nan() { f64::na() } else { x }).collect()
}

/// An R vector of `NA`, for the core to fill without a second copy.
pub fn missing_numbers(len: usize) -> Robj {
    std::iter::repeat_n(f64::na(), len).collect_robj()
}

//! The failures that a caller can be told about.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("the effects cannot be integrated out accurately")]
    OutOfReach,
    /// The input is at fault; the text is a sentence for the user.
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Fails with `message` unless `holds`.
pub fn ensure(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(message.to_owned())) }
}

//! What can be asked of a draw about each row, or each unit.

use crate::model::emission::{Cells, Property};
use crate::model::spec::Spec;

/// Which class probabilities a prediction uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Classes {
    /// The weights: a new unit.
    Fresh,
    /// The membership: the same unit again.
    Conditional,
    /// The unit's own weights, where the model gives each unit some.
    Individual,
    /// This component, for certain.
    Only(usize),
}

/// The probabilities of `count` successive values of one response: counts, or places of levels.
#[derive(Clone, Copy, PartialEq)]
pub struct Values {
    pub response: usize,
    pub first: usize,
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    /// Per unit.
    LogLikelihood,
    /// Per unit: a column per component, and one for the structural zeros.
    Membership(Classes),
    /// Per row and response, for one component and without the zero part.
    OfComponent(usize, Property),
    /// Per row and response, for the whole model.
    Overall(Classes, Property),
    /// Per row: the probability of a zero from the zero part.
    Structural(Classes),
    /// Per row: the probability at this gate, or its log odds.
    Gate { index: usize, linear: bool },
    /// Per row, and alike for each response: this component's weight.
    Weight(usize),
    /// Per row and value, for the whole model.
    Probabilities(Classes, Values),
    /// Per row and response: a new observation.
    Replicate(Classes, Cells),
}

impl Quantity {
    pub fn is_per_unit(self) -> bool {
        matches!(self, Self::LogLikelihood | Self::Membership(_))
    }

    pub fn columns(self, spec: &Spec) -> usize {
        match self {
            Self::LogLikelihood | Self::Structural(_) | Self::Gate { .. } => 1,
            Self::Probabilities(_, values) => values.count,
            Self::Membership(_) => spec.k + 1,
            _ => spec.responses(),
        }
    }
}

//! What can be asked of a draw about each row, or each unit.

use crate::model::emission::Property;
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
    /// Per row and response: a new observation.
    Replicate(Classes),
}

impl Quantity {
    pub fn is_per_unit(self) -> bool {
        matches!(self, Self::LogLikelihood | Self::Membership(_))
    }

    pub fn columns(self, spec: &Spec) -> usize {
        match self {
            Self::LogLikelihood | Self::Structural(_) => 1,
            Self::Membership(_) => spec.k + 1,
            _ => spec.components.responses(),
        }
    }
}

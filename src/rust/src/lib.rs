//! The R binding: it converts between R's objects and the core's, and does nothing else.

mod convert;
mod description;
mod effects;
mod fit;
mod layout;
mod lda;
mod predict;
mod summary;
mod supervise;

use extendr_api::prelude::*;

extendr_module! {
    mod mazeru;
    use effects;
    use fit;
    use layout;
    use lda;
    use predict;
    use summary;
}

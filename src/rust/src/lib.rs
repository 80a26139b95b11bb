//! The R binding: it converts between R's objects and the core's, and does nothing else.

mod convert;
mod description;
mod fit;
mod lda;
mod predict;
mod summary;
mod supervise;

use extendr_api::prelude::*;

extendr_module! {
    mod mazeru;
    use fit;
    use lda;
    use predict;
    use summary;
}

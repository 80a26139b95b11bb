//! What is computed from draws: labels, modes, predictions and the evidence.

pub mod array;
pub mod evidence;
mod individual;
pub mod modes;
pub mod predict;
mod quantity;
mod reader;
pub mod reduce;
pub mod relabel;
pub mod spare;

pub use quantity::{Classes, Quantity};

use crate::error::{Result, ensure};
use crate::model::parameters::Space;

/// A column-major table of the reported parameters, `lprior` and `lp__`. `heights` holds those two,
/// the first where it is known.
pub fn report(space: &Space, points: &[Vec<f64>], heights: &[(Option<f64>, f64)]) -> Vec<f64> {
    let (draws, width) = (points.len(), space.width());
    let mut table = vec![0.0; draws * (width + 2)];
    let (mut working, mut row) = (vec![0.0; width], vec![0.0; width + 2]);
    let (mut slope, mut gradient) = (vec![0.0; width], vec![0.0; space.dimension()]);
    for (draw, (free, &(lprior, log_density))) in points.iter().zip(heights).enumerate() {
        space.decode(free, &mut working);
        space.report(&working, &mut row);
        row[width] = lprior.unwrap_or_else(|| {
            slope.fill(0.0);
            space.finish(&working, &mut slope, &mut gradient, false).density
        });
        row[width + 1] = log_density;
        row.iter().enumerate().for_each(|(j, &value)| table[j * draws + draw] = value);
    }
    table
}

/// The working parameters of each row of a column-major table of reported ones.
pub fn recover(space: &Space, table: &[f64]) -> Result<Vec<Vec<f64>>> {
    let draws = table.len() / space.width();
    let whole =
        draws > 0 && table.len() == draws * space.width() && !table.iter().any(|x| x.is_nan());
    ensure(whole, "The fit is damaged: its draws do not match its model.")?;
    let row = |draw: usize| table[draw..].iter().step_by(draws).copied().collect::<Vec<_>>();
    Ok((0..draws).map(|draw| space.recovered(&row(draw))).collect())
}

//! Sorts draws into the modes that are really different explanations.

use crate::diagnostics::{mean, variance};
use crate::mcmc::Proposal;

/// Two sets of draws are distinct if some parameter's means differ by this many times the sum of
/// its standard deviations. The halves of a flat plateau reach 1.73.
const DISTINCT: f64 = 2.0;
const LEAST_SHARE: f64 = 0.01;

/// Each draw's mode, numbered by falling share. `ordered` are the draws as the normals of `modes`
/// label them, and `labelled` as the user sees them.
pub fn distinct(modes: &Proposal, ordered: &[&[f64]], labelled: &[Vec<f64>]) -> Vec<usize> {
    let mut mode_of_draw = vec![0; ordered.len()];
    let (mut groups, mut location) = (vec![Vec::new(); modes.normals.len()], modes.location());
    for (index, draw) in ordered.iter().enumerate() {
        modes.locate(draw, &mut location);
        groups[location.likeliest()].push(index);
    }
    groups.retain(|group| !group.is_empty());
    let moments = |group: &Vec<usize>| -> Vec<(f64, f64)> {
        let column = |j: usize| group.iter().map(|&draw| labelled[draw][j]).collect::<Vec<_>>();
        (0..labelled[0].len())
            .map(column)
            .map(|x| (mean(&x), variance(&x).max(0.0).sqrt()))
            .collect()
    };
    loop {
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let moments: Vec<_> = groups.iter().map(moments).collect();
        let distance = |a: usize, b: usize| {
            let gaps =
                moments[a].iter().zip(&moments[b]).map(|(a, b)| (a.0 - b.0).abs() / (a.1 + b.1));
            gaps.fold(0.0, f64::max)
        };
        let rare = |group: usize| {
            (groups[group].len() as f64) < (LEAST_SHARE * ordered.len() as f64).max(10.0)
        };
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let mergeable = pairs.filter(|&(a, b)| rare(b) || distance(a, b) < DISTINCT);
        let Some((a, b)) =
            mergeable.min_by(|x, y| distance(x.0, x.1).total_cmp(&distance(y.0, y.1)))
        else {
            break;
        };
        let merged = groups.remove(b);
        groups[a].extend(merged);
    }
    for (mode, group) in groups.iter().enumerate() {
        group.iter().for_each(|&draw| mode_of_draw[draw] = mode);
    }
    mode_of_draw
}

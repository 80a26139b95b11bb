//! Order statistics of draws, by selection.

/// Whole numbers that order as `f64::total_cmp` does, and compare faster.
pub struct Keys(Vec<i64>);

/// Its own inverse.
#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

#[inline(always)]
fn value(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

kernel! {
    fn keys(values: &[f64]) -> Vec<i64> {
        let mut keys = vec![0; values.len()];
        keys.iter_mut().zip(values).for_each(|(key, x)| *key = flip(x.to_bits() as i64));
        keys
    }

    fn least(keys: &[i64]) -> i64 {
        keys.iter().fold(i64::MAX, |least, &key| least.min(key))
    }
}

impl Keys {
    pub fn new(values: &[f64]) -> Self {
        Self(keys(values))
    }

    /// R's default quantiles: the median, then one at most and one at least as large.
    pub fn median_and_ends(mut self, lower: f64, upper: f64) -> [f64; 3] {
        let (count, middle) = (self.0.len(), (self.0.len() - 1) / 2);
        let median = self.quantile_within(0.5, 0, count);
        // The halves are apart now, so each end needs only its own.
        let pivot = self.0[middle];
        let lower = self.quantile_within(lower, 0, middle + 1);
        self.0[middle] = pivot;
        [median, lower, self.quantile_within(upper, middle, count)]
    }

    /// `start..end` holds the keys of just those ranks, among them the quantile's.
    fn quantile_within(&mut self, probability: f64, start: usize, end: usize) -> f64 {
        let (keys, mut found) = (&mut self.0, false);
        super::interpolate(keys.len(), probability, |rank| {
            value(if std::mem::replace(&mut found, true) {
                least(if rank < end { &keys[rank..end] } else { &keys[rank..] })
            } else {
                *keys[start..end].select_nth_unstable(rank - start).1
            })
        })
    }

    /// All values, with the `count` smallest first and in order.
    pub fn smallest_first(mut self, count: usize) -> Vec<f64> {
        self.0.select_nth_unstable(count - 1).0.sort_unstable();
        self.0.into_iter().map(value).collect()
    }
}

/// R's default quantile.
pub fn quantile(values: &[f64], probability: f64) -> f64 {
    Keys::new(values).quantile_within(probability, 0, values.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn selection_agrees_with_a_full_sort(
            whole in prop::collection::vec(-9..9, 1..70),
            mass in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0f64],
        ) {
            let values: Vec<f64> = whole.iter().map(|&x| f64::from(x) / 3.0).collect();
            let mut sorted = values.clone();
            sorted.sort_by(f64::total_cmp);
            let at = |p| crate::diagnostics::interpolate(sorted.len(), p, |rank| sorted[rank]);
            let (lower, upper) = (0.5 - 0.5 * mass, 0.5 + 0.5 * mass);
            let found = Keys::new(&values).median_and_ends(lower, upper);
            prop_assert_eq!(found, [0.5, lower, upper].map(at));
            prop_assert_eq!(quantile(&values, mass), at(mass));
            let count = values.len().div_ceil(3);
            prop_assert_eq!(&Keys::new(&values).smallest_first(count)[..count], &sorted[..count]);
        }
    }
}

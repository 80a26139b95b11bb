//! The cheapest one-to-one matching, by shortest augmenting paths (the Hungarian method).

/// `cost[slot * k + item]` is the price of putting `item` in `slot`. Returns each slot's item.
pub fn cheapest(cost: &[f64], k: usize) -> Vec<usize> {
    let price = |slot: usize, item: usize| {
        let price = cost[slot * k + item];
        if price.is_nan() { 1e100 } else { price.clamp(-1e100, 1e100) }
    };
    // Index k is a dummy item, from which each new slot's search starts.
    let mut owner = vec![usize::MAX; k + 1];
    let (mut slot_potential, mut item_potential) = (vec![0.0; k], vec![0.0; k + 1]);
    let (mut distance, mut previous) = (vec![0.0; k], vec![k; k]);
    let mut reached = vec![false; k + 1];
    for new_slot in 0..k {
        owner[k] = new_slot;
        distance.fill(f64::INFINITY);
        reached.fill(false);
        let mut current = k;
        while owner[current] != usize::MAX {
            reached[current] = true;
            let slot = owner[current];
            let (mut nearest, mut gap) = (k, f64::INFINITY);
            for item in (0..k).filter(|&item| !reached[item]) {
                let reduced = price(slot, item) - slot_potential[slot] - item_potential[item];
                if reduced < distance[item] {
                    (distance[item], previous[item]) = (reduced, current);
                }
                if distance[item] < gap {
                    (nearest, gap) = (item, distance[item]);
                }
            }
            for item in 0..=k {
                if reached[item] {
                    slot_potential[owner[item]] += gap;
                    item_potential[item] -= gap;
                } else {
                    distance[item] -= gap;
                }
            }
            current = nearest;
        }
        while current != k {
            owner[current] = owner[previous[current]];
            current = previous[current];
        }
    }
    inverse(&owner[..k])
}

pub fn inverse(order: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &item)| inverse[item] = place);
    inverse
}

/// The indices that sort `keys` upwards.
pub fn ascending(keys: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{permutations, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_permutation_is_cheaper(cost in prop::collection::vec(-5.0..5.0f64, 25)) {
            let total = |order: &[usize]| (0..5).map(|slot| cost[slot * 5 + order[slot]]).sum::<f64>();
            let least = permutations(5).iter().map(|order| total(order)).fold(f64::INFINITY, f64::min);
            prop_assert!((total(&cheapest(&cost, 5)) - least).abs() < 1e-12);
        }
    }
}

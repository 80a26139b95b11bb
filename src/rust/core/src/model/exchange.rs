//! Components with no unit of known class are exchangeable: how free parameters are relabelled,
//! and read one component at a time.

use super::layout::Layout;
use crate::assignment::{ascending, cheapest};

impl Layout {
    /// The first so many components keep their labels.
    pub fn known(&self) -> usize {
        self.known
    }

    /// The whole order, given that of the exchangeable components among themselves.
    pub fn whole_order(&self, order: impl IntoIterator<Item = usize>) -> Vec<usize> {
        (0..self.known).chain(order.into_iter().map(|c| self.known + c)).collect()
    }

    /// The order that sorts the exchangeable components by their keys.
    pub fn sorted_order(&self, keys: &[f64]) -> Vec<usize> {
        self.whole_order(ascending(&keys[self.known..]))
    }

    /// The allowed order with the least `cost(label, component)`.
    pub fn cheapest_order(&self, cost: impl Fn(usize, usize) -> f64) -> Vec<usize> {
        let (first, count) = (self.known, self.k() - self.known);
        let costs: Vec<f64> = (0..count * count)
            .map(|pair| cost(first + pair / count, first + pair % count))
            .collect();
        self.whole_order(cheapest(&costs, count))
    }

    pub fn has_shares(&self) -> bool {
        self.shares_free.len > 0
    }

    /// The free parameters that one more component would add.
    pub fn component_dimension(&self) -> usize {
        self.own_free.len + self.shares_free.len
    }

    /// One component's own free parameters, without its share.
    pub fn own_free(&self, component: usize) -> std::ops::Range<usize> {
        self.own_free.of(component)
    }

    /// The free parameters that belong to no component.
    pub fn common_free(&self) -> impl Iterator<Item = usize> {
        let shares = self.shares_free.start..self.shares_free.of(self.k() - 1).start;
        (self.own_free(self.k()).start..self.dimension()).filter(move |at| !shares.contains(at))
    }

    fn log_odds(&self, free: &[f64], component: usize, column: usize) -> f64 {
        component.checked_sub(1).map_or(0.0, |c| free[self.shares_free.of(c).start + column])
    }

    /// Relabels free parameters, so that component `c` becomes what `order[c]` was. The map is
    /// linear, and keeps volumes.
    pub fn permute(&self, order: &[usize], free: &mut [f64]) {
        if order.is_sorted() {
            return;
        }
        let old = free.to_vec();
        for (c, &from) in order.iter().enumerate() {
            free[self.own_free(c)].copy_from_slice(&old[self.own_free(from)]);
            for j in (0..self.shares_free.len).filter(|_| c > 0) {
                free[self.shares_free.of(c - 1).start + j] =
                    self.log_odds(&old, from, j) - self.log_odds(&old, order[0], j);
            }
        }
    }

    /// The order by which `permute` made `after` of `before`.
    pub fn order_between(&self, before: &[f64], after: &[f64]) -> Vec<usize> {
        self.cheapest_order(|to, from| {
            f64::from(after[self.own_free(to)] != before[self.own_free(from)])
        })
    }

    /// A component's log odds against all the others together, where the covariates are average.
    fn odds_against_rest(&self, free: &[f64], component: usize) -> f64 {
        let others = (0..self.k()).filter(|&c| c != component).map(|c| self.log_odds(free, c, 0));
        let largest = others.clone().fold(f64::NEG_INFINITY, f64::max);
        self.log_odds(free, component, 0)
            - largest
            - others.map(|x| (x - largest).exp()).sum::<f64>().ln()
    }

    /// One component's own free parameters, followed by its log odds against the others.
    pub fn read_component(&self, free: &[f64], component: usize, out: &mut Vec<f64>) {
        out.clear();
        out.extend_from_slice(&free[self.own_free(component)]);
        out.push(self.odds_against_rest(free, component));
    }

    /// The inverse of `read_component`. It keeps volumes, and the others' odds among themselves.
    pub fn write_component(&self, free: &mut [f64], component: usize, values: &[f64]) {
        let size = self.own_free.len;
        free[self.own_free(component)].copy_from_slice(&values[..size]);
        let change = values[size] - self.odds_against_rest(free, component);
        for c in 1..self.k() {
            free[self.shares_free.of(c - 1).start] +=
                change * (f64::from(c == component) - f64::from(component == 0));
        }
    }

    /// Describes each component by `component_dimension` numbers that do not depend on its label.
    pub fn features(&self, free: &[f64], features: &mut Vec<f64>) {
        let (k, size, width) = (self.k(), self.own_free.len, self.component_dimension());
        features.resize(k * width, 0.0);
        for (c, features) in features.chunks_mut(width.max(1)).enumerate() {
            features[..size].copy_from_slice(&free[self.own_free(c)]);
        }
        for j in 0..self.shares_free.len {
            let mean = (0..k).map(|c| self.log_odds(free, c, j)).sum::<f64>() / k as f64;
            for c in 0..k {
                features[c * width + size + j] = self.log_odds(free, c, j) - mean;
            }
        }
    }
}

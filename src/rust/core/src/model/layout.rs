//! All parameters of a model, as named blocks in one vector: each component's own, and then those
//! that the components have in common. A parameter has three forms:
//!
//! - *Free*: the sampler's coordinates, unconstrained and of about unit scale. Fits store these.
//! - *Working*: what the likelihood reads, such as a log standard deviation or log weights.
//! - *Reported*: what the user sees and sets priors on. It has one number per working one.
//!
//! The effects of grouped terms follow the working parameters, in the same vector.

use super::effects::Placed;
use super::prior::{LogPrior, Prior, Slopes, State};
use super::transform::{Transform, Values};
use std::ops::Range;
use std::sync::Arc;

/// What a block is for. A number counts the responses or, for a gate, the gates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mean(usize),
    /// The coefficients of a mean that all components share.
    Shared(usize),
    Dispersion(usize),
    Nu(usize),
    Covariance(usize),
    /// The hidden factor on the scale matrix of a covariance's prior.
    Size(usize),
    Shares,
    Gate(usize),
    /// The gate of one among several responses.
    OwnGate(usize),
    /// The standard deviations and correlations of a grouped term.
    Spread(usize),
}

/// Where each component finds some parameters. With a stride of 0, all find the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub start: usize,
    pub len: usize,
    pub stride: usize,
}

impl Place {
    #[inline(always)]
    pub fn of(self, component: usize) -> Range<usize> {
        let start = self.start + component * self.stride;
        start..start + self.len
    }

    /// The same for the components from this one on, which are counted from 0 again.
    pub fn from(self, component: usize) -> Self {
        Self { start: self.of(component).start, ..self }
    }

    /// The first parameter's index for each of `k` components, or just once if they share it.
    pub fn starts(self, k: usize) -> impl Iterator<Item = usize> + Clone {
        (0..if self.stride > 0 { k } else { 1 }).map(move |c| self.of(c).start)
    }

    /// Every index that `k` components have here.
    pub fn indices(self, k: usize) -> Vec<usize> {
        self.starts(k).flat_map(|start| start..start + self.len).collect()
    }
}

/// The name of one reported parameter, less its component.
#[derive(Clone, Default)]
pub struct Name {
    pub stem: String,
    /// For a coefficient, its model matrix and the column in it.
    pub column: Option<(&'static str, usize)>,
    /// Counted from 0.
    pub indices: Vec<usize>,
}

/// A parameter as the user sees it.
pub struct Variable {
    pub name: Name,
    pub component: Option<usize>,
    /// Its index among the reported parameters.
    pub place: usize,
}

#[derive(Clone)]
pub struct Block {
    pub role: Role,
    /// Whether each component has a copy.
    pub own: bool,
    /// An earlier block that the transform reads.
    pub parent: Option<Role>,
    pub transform: Arc<dyn Transform>,
    /// For the shares, those of one component. None for a hidden block.
    pub names: Vec<Name>,
}

/// One copy of a block, with its stretches of the vectors.
#[derive(Clone)]
struct Instance {
    transform: Arc<dyn Transform>,
    free: Range<usize>,
    working: Range<usize>,
    parent: Range<usize>,
}

impl Instance {
    /// Its stretch of a working vector, and its parent's.
    #[inline(always)]
    fn with_parent<'a>(&self, all: &'a mut [f64]) -> (&'a mut [f64], &'a mut [f64]) {
        let (own, parent) = (self.working.clone(), self.parent.clone());
        if parent.end <= own.start {
            let (before, rest) = all.split_at_mut(own.start);
            (&mut rest[..own.len()], &mut before[parent])
        } else {
            let (before, rest) = all.split_at_mut(parent.start);
            (&mut before[own], &mut rest[..parent.len()])
        }
    }
}

#[derive(Clone)]
pub struct Layout {
    k: usize,
    pub(super) known: usize,
    /// Each block, with its places among the free and the working parameters.
    blocks: Vec<(Block, Place, Place)>,
    instances: Vec<Instance>,
    pub priors: Vec<Arc<dyn Prior>>,
    pub(super) own_free: Place,
    own_working: Place,
    /// The log odds of components 2 to k, which `of(0)` begins.
    pub(super) shares_free: Place,
    shares_working: Place,
    dimension: usize,
    width: usize,
    /// Empty until the data have said how many levels there are.
    pub effects: Vec<Placed>,
}

impl Layout {
    /// Lays out `blocks`, with the components' own first. The priors are added later.
    pub(super) fn of_blocks((k, known): (usize, usize), blocks: Vec<Block>) -> Self {
        let lay_out = |size: fn(&dyn Transform) -> usize| {
            let own = blocks.iter().filter(|block| block.own);
            let stride: usize = own.map(|block| size(&*block.transform)).sum();
            let mut next = [k * stride, 0];
            let place = |block: &Block| {
                let (len, next) = (size(&*block.transform), &mut next[usize::from(block.own)]);
                *next += len;
                Place { start: *next - len, len, stride: if block.own { stride } else { 0 } }
            };
            let places: Vec<Place> = blocks.iter().map(place).collect();
            (places, Place { start: 0, len: stride, stride }, next[0])
        };
        let (free, own_free, dimension) = lay_out(|transform| transform.free());
        let (working, own_working, width) = lay_out(|transform| transform.working());
        let index = |role| blocks.iter().position(|block| block.role == role);
        let mut instances = Vec::new();
        for (i, block) in blocks.iter().enumerate() {
            instances.extend((0..if block.own { k } else { 1 }).map(|c| Instance {
                transform: Arc::clone(&block.transform),
                free: free[i].of(c),
                working: working[i].of(c),
                parent: block.parent.and_then(index).map_or(0..0, |parent| working[parent].of(c)),
            }));
        }
        let shares = |places: &[Place]| {
            index(Role::Shares).map_or_else(Place::default, |i| {
                let len = working[i].len / k;
                Place { start: places[i].start, len, stride: len }
            })
        };
        Self {
            shares_free: shares(&free),
            shares_working: shares(&working),
            blocks: blocks
                .into_iter()
                .zip(free)
                .zip(working)
                .map(|((b, f), w)| (b, f, w))
                .collect(),
            k,
            known,
            instances,
            priors: Vec::new(),
            own_free,
            own_working,
            dimension,
            width,
            effects: Vec::new(),
        }
    }

    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of free parameters.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of working, or reported, parameters.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The length of a working vector, with its effects.
    pub fn extent(&self) -> usize {
        self.effects.last().map_or(self.width, |term| term.range().end)
    }

    /// The working parameters with this role; none if the model has no such block.
    pub fn place(&self, role: Role) -> Place {
        if role == Role::Shares { self.shares_working } else { self.places(role).1 }
    }

    /// The free and the working parameters with this role.
    pub fn places(&self, role: Role) -> (Place, Place) {
        let found = self.blocks.iter().find(|(block, ..)| block.role == role);
        found.map_or_else(Default::default, |&(_, free, working)| (free, working))
    }

    /// The roles of all blocks.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.blocks.iter().map(|(block, ..)| block.role)
    }

    /// The working parameters that users do not see.
    pub fn hidden(&self) -> Vec<usize> {
        let hidden = self.blocks.iter().filter(|(block, ..)| block.names.is_empty());
        hidden.flat_map(|(_, _, working)| working.indices(self.k)).collect()
    }

    /// All of one component's own working parameters, without its share.
    pub fn own(&self, component: usize) -> Range<usize> {
        self.own_working.of(component)
    }

    /// The coefficients of one component's log weight.
    #[inline(always)]
    pub fn share(&self, component: usize) -> Range<usize> {
        self.shares_working.of(component)
    }

    /// The variables in the order that users see: by name, with the component changing fastest.
    pub fn variables(&self) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (block, ..) in &self.blocks {
            let place = self.place(block.role);
            for (entry, name) in block.names.iter().enumerate() {
                let indexed = self.k > 1
                    && (block.own || matches!(block.role, Role::Covariance(_) | Role::Shares));
                // Log odds are against the first component, which has none.
                let first = usize::from(block.role == Role::Shares && name.column.is_some());
                variables.extend((first..if indexed { self.k } else { 1 }).map(|c| Variable {
                    name: name.clone(),
                    component: indexed.then_some(c),
                    place: place.of(c).start + entry,
                }));
            }
        }
        let mut ranks = foldhash::HashMap::default();
        for variable in &variables {
            let next = ranks.len();
            ranks.entry(variable.name.stem.clone()).or_insert(next);
        }
        let response = |name: &Name| name.indices.first().filter(|_| name.stem != "rho").copied();
        variables.sort_by_cached_key(|Variable { name, .. }| {
            (ranks[&name.stem], name.column, response(name))
        });
        variables
    }

    pub fn decode(&self, free: &[f64], working: &mut [f64]) {
        for block in &self.instances {
            let (own, parent) = block.with_parent(working);
            block.transform.decode(&free[block.free.clone()], parent, own);
        }
    }

    /// Any effects are left at 0.
    pub fn decoded(&self, free: &[f64]) -> Vec<f64> {
        let mut working = vec![0.0; self.extent()];
        self.decode(free, &mut working);
        working
    }

    pub fn encoded(&self, working: &[f64]) -> Vec<f64> {
        let mut free = vec![0.0; self.dimension];
        for block in &self.instances {
            let (own, parent) = (&working[block.working.clone()], &working[block.parent.clone()]);
            block.transform.encode(own, parent, &mut free[block.free.clone()]);
        }
        free
    }

    /// The log prior. `slopes` arrives with the likelihood's gradient by the working parameters,
    /// and leaves with the posterior's by the free ones.
    pub fn log_prior(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut total = LogPrior::default();
        slopes.by_free.fill(0.0);
        self.priors.iter().for_each(|prior| total += prior.add(state, slopes));
        for block in self.instances.iter().rev() {
            let values = Values {
                free: &state.free[block.free.clone()],
                working: &state.working[block.working.clone()],
                parent: &state.working[block.parent.clone()],
            };
            total.jacobian += block.transform.ln_jacobian(values);
            if slopes.wanted {
                let (own, by_parent) = block.with_parent(slopes.by_working);
                let by_free = &mut slopes.by_free[block.free.clone()];
                block.transform.pull_back(values, own, by_parent, by_free);
            }
        }
        total
    }

    pub fn report(&self, working: &[f64], reported: &mut [f64]) {
        for Instance { transform, working: range, .. } in &self.instances {
            transform.report(&working[range.clone()], &mut reported[range.clone()]);
        }
    }

    /// The free parameters behind reported ones, as far as their rounding allows.
    pub fn recovered(&self, reported: &[f64]) -> Vec<f64> {
        let mut working = vec![0.0; self.width];
        for Instance { transform, working: range, .. } in &self.instances {
            transform.recover(&reported[range.clone()], &mut working[range.clone()]);
        }
        self.encoded(&working)
    }
}

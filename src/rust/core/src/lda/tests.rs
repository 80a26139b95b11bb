use super::Layout;
use super::chain::{Chain, Sampler};
use super::corpus::Corpus;
use super::priors::{Design, Keyword, Priors};
use super::split_merge::split_and_merge;
use super::sweep::Route;
use crate::Monitor;
use crate::random::stream;
use statrs::function::gamma::ln_gamma;

fn corpus(purchases: &[(i32, i32)], layout: Layout) -> Corpus {
    let (customers, items): (Vec<i32>, Vec<i32>) = purchases.iter().copied().unzip();
    Corpus::new(&customers, &items, &vec![1.0; items.len()], layout).unwrap()
}

/// The log of the Dirichlet's normalising constant.
fn ln_beta(shapes: &[f64]) -> f64 {
    shapes.iter().map(|&x| ln_gamma(x)).sum::<f64>() - ln_gamma(shapes.iter().sum())
}

#[test]
fn both_sweeps_visit_each_assignment_as_often_as_enumeration_says() {
    let layout = Layout { customers: 2, topics: 3, items: 3 };
    let corpus = corpus(&[(1, 1), (1, 1), (1, 2), (2, 2)], layout);
    let (alpha, beta) = ([0.3, 1.2, 0.6], [0.5, 0.2, 0.9]);
    let priors = Priors {
        layout,
        design: Design { x: vec![1.0, 1.0, 0.0, 1.0], columns: 2, group: vec![0, 1] },
        alpha: Some(alpha.to_vec()),
        beta: Some(beta.to_vec()),
        keywords: vec![Keyword { topic: 2, item: 1, count: 2 }],
    };
    let mut at = priors.starting_at(1.0, 1.0);
    // The second customer's first `alpha` is five times as large.
    at.coefficients[3] = 5f64.ln();
    let monitor = Monitor::default();
    for sparse_from in [1, usize::MAX] {
        let sampler = Sampler::new(Route::new(&corpus, &priors, sparse_from).unwrap(), &monitor);
        let weight = |code: usize| {
            let (mut theta, mut phi) = ([alpha, [1.5, 1.2, 0.6]], [beta; 3]);
            phi[2][1] += 2.0;
            for (place, pair) in (0..).zip(&sampler.route.purchases) {
                let topic = code / 3usize.pow(place) % 3;
                theta[pair.customer as usize][topic] += 1.0;
                phi[topic][pair.item as usize] += 1.0;
            }
            theta.iter().chain(&phi).map(|shapes| ln_beta(shapes)).sum::<f64>().exp()
        };
        let total: f64 = (0..81).map(weight).sum();
        let (mut team, mut seen) =
            ([Chain::new(&sampler.route, at.clone(), stream(1, 0))], [0.0; 81]);
        for _ in 0..40_000 {
            sampler.sweep(&mut team, 4).unwrap();
            seen[team[0].topics().iter().rfold(0, |code, &t| 3 * code + usize::from(t))] += 1.0;
        }
        let term = |code: usize| {
            let expected = 40_000.0 * weight(code) / total;
            (seen[code] - expected).powi(2) / expected
        };
        // Chi-squared with 80 degrees of freedom passes 136 once in 10,000 times.
        assert!((0..81).map(term).sum::<f64>() < 136.0);
    }
}

#[test]
fn a_doubled_topic_is_merged_and_a_blended_one_split() {
    // Three groups of ten customers each buy their own five items, twice each.
    let layout = Layout { customers: 30, topics: 3, items: 15 };
    let purchases: Vec<_> = (0..300).map(|i| (i / 10 + 1, i / 100 * 5 + i % 5 + 1)).collect();
    let (corpus, design) = (corpus(&purchases, layout), Design::plain(30));
    let priors = Priors { layout, design, alpha: None, beta: None, keywords: Vec::new() };
    let monitor = Monitor::default();
    let sampler = Sampler::new(Route::new(&corpus, &priors, usize::MAX).unwrap(), &monitor);
    let mut chain = Chain::new(&sampler.route, priors.starting_at(0.1, 0.05), stream(1, 0));
    chain.reassign(&sampler.route, (0..300).map(|i| if i < 100 { i / 50 } else { 2 }).collect());

    assert_eq!(split_and_merge(&mut chain, &sampler).unwrap(), 1);
    let groups: Vec<&[u16]> = chain.topics().chunks(100).collect();
    assert!(groups.iter().all(|group| group.iter().filter(|&&t| t == group[0]).count() > 95));
    assert_eq!(groups.iter().map(|group| 1 << group[0]).sum::<i32>(), 0b111);
    assert_eq!(split_and_merge(&mut chain, &sampler).unwrap(), 0);
}

//! The Merkle tree over an audit's pages, hashed as in RFC 6962.

use aws_lc_rs::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use crate::hex;

pub type Hash = Vec<u8>;

/// A sibling on the way from a leaf to the root.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Step {
    side: Side,
    hash: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Left,
    Right,
}

/// Its levels, from the leaves up.
pub struct Tree(Vec<Vec<Hash>>);

pub fn leaf(bytes: &[u8]) -> Hash {
    hash(&[&[0], bytes])
}

impl Tree {
    pub fn new(leaves: Vec<Hash>) -> Self {
        let levels = std::iter::successors(Some(leaves), |level| {
            let parents = level.chunks(2).map(|pair| match pair {
                [left, right] => hash(&[&[1], left, right]),
                alone => alone.concat(),
            });
            (level.len() > 1).then(|| parents.collect())
        });
        Self(levels.collect())
    }

    pub fn root(&self) -> String {
        hex::encode(self.0.last().map(|level| level.concat()).unwrap_or_default())
    }

    /// A leaf's hash, and its inclusion proof.
    pub fn prove(&self, index: usize) -> (String, Vec<Step>) {
        let steps = self.0.iter().enumerate().filter_map(|(height, level)| {
            let sibling = (index >> height) ^ 1;
            let side = if sibling.is_multiple_of(2) { Side::Left } else { Side::Right };
            Some(Step { side, hash: hex::encode(level.get(sibling)?) })
        });
        (hex::encode(&self.0[0][index]), steps.collect())
    }
}

fn hash(parts: &[&[u8]]) -> Hash {
    let mut context = Context::new(&SHA256);
    parts.iter().for_each(|part| context.update(part));
    context.finish().as_ref().into()
}

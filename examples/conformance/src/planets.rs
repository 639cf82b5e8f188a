//! Structured results: an object, an array and an error from a tool that has an output schema.

use toolcast_runtime::{Call, Result};

use crate::generated::{errors::ErrorCode, planets::*, types::Planet};

const NAMES: [&str; 8] =
    ["Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune"];

pub struct Handlers;

impl Planets for Handlers {
    async fn get_planet(&self, _: &Call, input: GetPlanetInput) -> Result<Planet> {
        all()
            .find(|planet| planet.name == input.name)
            .ok_or_else(|| ErrorCode::NotFound.error(format!("{} is not a planet.", input.name)))
    }

    async fn list_planets(&self, _: &Call, input: ListPlanetsInput) -> Result<Vec<Planet>> {
        Ok(all().take_while(|planet| planet.order <= input.limit).collect())
    }
}

pub fn all() -> impl Iterator<Item = Planet> {
    NAMES.into_iter().zip(1..).map(|(name, order)| Planet { name: name.into(), order })
}

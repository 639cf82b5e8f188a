//! Parcel prices.

use toolcast_runtime::{Call, Result};

use crate::generated::{
    errors::ErrorCode,
    shipping::{self, QuoteInputZone as Zone},
};

const MAX_KG: u64 = 30;
/// A parcel is charged a kilogram for this much space, however light it is.
const CM3_PER_KG: u64 = 5000;

pub struct Tariff;

impl shipping::Shipping for Tariff {
    async fn quote(&self, _: &Call, input: shipping::QuoteInput) -> Result<shipping::QuoteOutput> {
        let volume = input.size_cm.map_or(0, |sides| sides.into_iter().map(u64::from).product());
        let by_weight = u64::from(input.weight_g).div_ceil(1000);
        let chargeable_kg = by_weight.max(volume.div_ceil(CM3_PER_KG));
        if chargeable_kg > MAX_KG {
            let message = format!("This parcel counts as {chargeable_kg} kg.");
            return Err(ErrorCode::ParcelTooHeavy.error(message).with("max_kg", MAX_KG));
        }
        let (per_parcel, per_kg) = match input.zone {
            Zone::Domestic => (300, 50),
            Zone::Europe => (800, 150),
            Zone::World => (1500, 400),
        };
        Ok(shipping::QuoteOutput {
            chargeable_kg,
            price_pence: per_parcel + per_kg * chargeable_kg,
        })
    }
}

//! What the calls carry.

use serde_json::{Value, json};

pub const ORDER_ID: &str = "0199c5a2-7b1e-7c40-9a35-5d2f8e61b7c4";

const TEXT_BYTES: usize = 256 << 10;
const SENTENCES: [&str; 11] = [
    "The quarterly report covers every order that was placed before the end of March. ",
    "Deliveries to Zürich and São Paulo took two days longer than planned. ",
    "The form asks for a \"billing address\", which most customers leave blank. ",
    "Returns fell by a tenth once the size guide had been rewritten.\n",
    "A pallet costs €48 to store for a month, or £41 at today's rate. ",
    "Nobody has yet counted the stock in the second warehouse. ",
    "The label reads 取扱注意, which means that the parcel is fragile. ",
    "Each invoice is checked against its purchase order, and then it is paid.\n\n",
    "Prices are reviewed twice a year, and suppliers get thirty days' notice. ",
    "An order that is marked \"on hold\" is neither packed nor charged for. ",
    "- Confirm the carrier's collection times for the public holidays.\n",
];

/// 256 KiB of prose, the same in every run.
pub fn text() -> String {
    // The order is irregular, so that a branch predictor cannot learn where the escapes fall.
    let mut state = 1_u32;
    let mut text = String::new();
    while text.len() < TEXT_BYTES {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        text += SENTENCES[(state >> 16) as usize % SENTENCES.len()];
    }
    text.truncate(text.floor_char_boundary(TEXT_BYTES));
    text
}

/// The upstream's reply: 1 KB of JSON.
pub fn order() -> Value {
    let line = |number: u32| {
        json!({
            "sku": format!("BOLT-M{number}-ZINC"),
            "description": format!("Zinc-plated hexagon bolt, M{number} × 40 mm, box of 100"),
            "quantity": number,
            "unit_pence": 250 * number,
        })
    };
    json!({
        "order_id": ORDER_ID,
        "status": "dispatched",
        "placed_at": "2026-03-14T09:26:53Z",
        "gift": false,
        "note": "Leave it at the door marked \"Goods in\".",
        "address": { "street": "1 Example Street", "city": "Leeds", "country": "GB" },
        "lines": (3..9).map(line).collect::<Vec<_>>(),
    })
}

//! An ordinary toolcast server. With `WIDE_CATALOG` set, it has 1,234 tools and not 50.

mod usual {
    include!(concat!(env!("OUT_DIR"), "/usual/generated/mod.rs"));
}
mod wide {
    include!(concat!(env!("OUT_DIR"), "/wide/generated/mod.rs"));
}

use toolcast_runtime::{Call, Result, Server};
use usual::shop;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let is_wide = std::env::var_os("WIDE_CATALOG").is_some();
    let catalog = if is_wide { wide::catalog() } else { usual::catalog() };
    toolcast_platform::main(Server::builder(catalog).product(shop::product(Shop)), None)
}

struct Shop;

impl shop::Shop for Shop {
    async fn quote(&self, _: &Call, input: shop::QuoteInput) -> Result<shop::QuoteOutput> {
        let total_pence = u64::from(input.quantity) * u64::from(input.unit_pence);
        Ok(shop::QuoteOutput { sku: input.sku, total_pence })
    }

    async fn echo(&self, _: &Call, input: shop::EchoInput) -> Result<shop::EchoOutput> {
        Ok(shop::EchoOutput { text: input.text })
    }
}

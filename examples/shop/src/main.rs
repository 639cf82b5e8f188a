//! The Example Shop's MCP server.

#[path = "../generated/mod.rs"]
mod generated;
mod shipping;

fn main() -> std::process::ExitCode {
    let server = toolcast_runtime::Server::builder(generated::catalog())
        .product(generated::shipping::product(shipping::Tariff));
    toolcast_platform::main(server, toolcast_platform::commit!())
}

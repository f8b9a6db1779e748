//! The bus on real servers.

mod budget;
mod messages;
mod queue;
mod store;
mod streams;
mod worker;

use umpire_bus::{Bus, NatsConfig, Role};

async fn connect(url: String) -> Bus {
    let bus = Bus::connect(&NatsConfig::at(url), Role::Worker).await;
    bus.expect("connect")
}

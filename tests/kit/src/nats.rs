//! Real `nats-server` processes.

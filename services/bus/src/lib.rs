//! Umpire's streams, delivery and shared state on NATS JetStream.

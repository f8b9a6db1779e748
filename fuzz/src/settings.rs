//! The operator's configuration, and a repository's `.umpire.toml`.

use umpire_adjudicator::Generators;
use umpire_adjudicator::policy::Policy;
use umpire_gate::Gate;

use crate::config::Config;

thread_local! {
    static FILE: tempfile::NamedTempFile = tempfile::NamedTempFile::new().expect("a file");
    static GATE: Gate = Gate::new(&Default::default()).expect("the defaults");
}

pub fn configuration(data: &[u8]) {
    if let Ok(policy) = Policy::parse(data)
        && let Ok(gate) = GATE.with(|gate| policy.tighten(gate))
    {
        assert!(gate.protects(".env"), "a repository loosened the gate");
    }
    let loaded = FILE.with(|file| {
        std::fs::write(file, data).expect("a written file");
        Config::load(Some(file.path()))
    });
    let Ok(config) = loaded else {
        return;
    };
    let passed = config.passed().expect("a configuration can be written");
    let received = Config::received(passed).expect("a judge reads what its worker did");
    assert_eq!(
        (&received.gate, received.limits),
        (&config.gate, config.limits)
    );
    assert_eq!(received.regenerate, config.regenerate);
    if config.gate != Default::default() {
        let _ = Gate::new(&config.gate).map(|gate| gate.protection(data).is_some());
    }
    let _ = Generators::new(&config.regenerate, &config.key_variables());
}

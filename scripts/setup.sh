# shellcheck shell=sh
# Sourced by the other scripts, from the repository's root: makes sure of all that they need.

for program in cargo git cc; do
    if ! command -v "$program" >/dev/null 2>&1; then
        echo "error: $program is not installed; Umpire builds with Rust, git and a C compiler" >&2
        exit 2
    fi
done

PATH=$PATH:/usr/sbin:/usr/local/bin:${HOME:-}/.local/bin
export PATH

if ! command -v "${NATS_SERVER:-nats-server}" >/dev/null 2>&1; then
    if [ -n "${NATS_SERVER:-}" ]; then
        echo "error: NATS_SERVER is $NATS_SERVER, which is not a program" >&2
        exit 2
    fi
    if [ -w /usr/local/bin ]; then folder=/usr/local/bin; else folder=$HOME/.local/bin; fi
    echo "Installing nats-server." >&2
    scripts/install-nats "$folder"
fi
